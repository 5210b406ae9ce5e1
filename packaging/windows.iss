; An Inno Setup 6 recipe for an installer around dist\somlens. It has not been tested.
; py run bundle
; iscc /DVersion=0.1.1 packaging\windows.iss

[Setup]
AppName=somlens
AppVersion={#Version}
AppPublisher=the somlens authors
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
DefaultDirName={autopf}\somlens
DisableProgramGroupPage=yes
OutputBaseFilename=somlens-{#Version}-setup
OutputDir=..\dist
PrivilegesRequired=lowest

[Files]
Source: "..\dist\somlens\*"; DestDir: "{app}"; Flags: ignoreversion recursesubdirs

[Icons]
Name: "{autoprograms}\somlens"; Filename: "{app}\somlens.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.somlens"; ValueType: string; ValueData: "somlens.study"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\somlens.study"; ValueType: string; ValueData: "somlens study"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\somlens.study\DefaultIcon"; ValueType: string; ValueData: "{app}\somlens.exe,0"
Root: HKA; Subkey: "Software\Classes\somlens.study\shell\open\command"; ValueType: string; ValueData: """{app}\somlens.exe"" ""%1"""
