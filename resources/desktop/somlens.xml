<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-somlens-study">
    <comment>somlens study</comment>
    <sub-class-of type="application/zip"/>
    <icon name="somlens"/>
    <glob pattern="*.somlens"/>
    <!-- The first member of the archive is named mimetype, and holds this type. -->
    <magic priority="70">
      <match type="string" offset="0" value="PK\003\004">
        <match type="string" offset="30" value="mimetypeapplication/x-somlens-study"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
