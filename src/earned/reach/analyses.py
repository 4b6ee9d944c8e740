"""Each language's way of following a change, with what it remembers between runs."""

from contextlib import suppress
from pathlib import Path
from posixpath import basename

from earned.files import write_file
from earned.languages import LANGUAGES, language_of
from earned.languages.base import Language
from earned.languages.effects import Analysis
from earned.model.errors import StoreError
from earned.model.finding import digest


class Analyses:
    def __init__(self, folder: Path, key: str) -> None:
        self._folder = folder
        self._key = key
        self._made: dict[Language, Analysis | None] = {}

    def _file(self, language: Language) -> Path:
        return self._folder / f"{digest(self._key, language.name)}.outlines"

    def _of(self, language: Language | None) -> Analysis | None:
        if not language:
            return None
        if language not in self._made:
            file = self._file(language)
            self._made[language] = language.analysis(file.read_bytes() if file.exists() else b"")
        return self._made[language]

    def for_file(self, path: str) -> Analysis | None:
        analysis = self._of(language_of(path))
        return analysis if analysis and analysis.follows(path) else None

    def for_settings(self, path: str) -> Analysis | None:
        owners = (language for language in LANGUAGES if basename(path) in language.manifests)
        return self._of(next(owners, None))

    def save(self) -> None:
        for language, analysis in self._made.items():
            if analysis and (memory := analysis.remembered()):
                with suppress(StoreError):
                    write_file(self._file(language), memory, lasting=False)
