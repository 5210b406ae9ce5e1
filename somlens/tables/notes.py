"""What the reader has to tell the user."""

from dataclasses import dataclass, field

from somlens.base.words import listed

_MOST_OF_A_KIND = 8


@dataclass
class Notes:
    """Gathers sentences. One about several columns is said once, so a wide table stays readable."""

    _columns: dict[str, list[str]] = field(default_factory=dict)
    _doubtful: set[str] = field(default_factory=set)
    _kinds: dict[str, list[str]] = field(default_factory=dict)

    def add(self, sentence: str, *, doubt: bool = False) -> None:
        self._columns.setdefault(sentence, [])
        if doubt:
            self._doubtful.add(sentence)

    def about(self, column: str, remark: str, *, doubt: bool = False, kind: str = "") -> None:
        """A remark on a column. Past a few different remarks of one `kind`, only the kind is said."""
        if kind and remark not in self._columns:
            said = self._kinds.setdefault(kind, [])
            said.append(remark)
            if len(said) > _MOST_OF_A_KIND:
                remark = f"likewise, {kind}."
        self.add(remark, doubt=doubt)
        self._columns[remark].append(column)

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(map(self._sentence, self._columns))

    @property
    def doubts(self) -> tuple[str, ...]:
        return tuple(self._sentence(text) for text in self._columns if text in self._doubtful)

    def _sentence(self, text: str) -> str:
        return f"{listed(columns)}: {text}" if (columns := self._columns[text]) else text
