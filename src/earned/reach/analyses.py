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
        self._without_memory: set[Language] = set()

    def _file(self, language: Language) -> Path:
        return self._folder / f"{digest(self._key, language.name)}.outlines"

    def _of(self, language: Language | None) -> Analysis | None:
        if not language:
            return None
        if language not in self._made:
            file = self._file(language)
            memory = file.read_bytes() if file.exists() else b""
            self._made[language] = language.analysis(memory)
            if not memory:
                self._without_memory.add(language)
        return self._made[language]

    def for_file(self, path: str) -> Analysis | None:
        analysis = self._of(language_of(path))
        return analysis if analysis and analysis.follows(path) else None

    def is_new_to(self, path: str) -> bool:
        """Whether the file is followed, and no earlier audit has read any in its language."""
        language = language_of(path)
        return bool(language and self.for_file(path) and language in self._without_memory)

    def for_settings(self, path: str) -> Analysis | None:
        owners = (language for language in LANGUAGES if basename(path) in language.manifests)
        return self._of(next(owners, None))

    def save(self) -> None:
        for language, analysis in self._made.items():
            if analysis and (memory := analysis.remembered()):
                with suppress(StoreError):
                    write_file(self._file(language), memory, lasting=False)
