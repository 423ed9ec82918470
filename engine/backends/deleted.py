"""A deleted stack or manifest whose definitions were reduced to what its history shows."""

from ..model.plan import Diff
from .stored import ManifestBackend, TemplateBackend


class ErasedTemplateBackend(TemplateBackend):
    def template(self, revision: int | None, reveal: bool) -> str:
        """The stored text is already masked, so there is nothing to reveal."""
        return super().template(revision, reveal=True)

    def parameter_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        from ..planning.value_diff import parameter_diff

        return parameter_diff(*(self._definition(n).parameters for n in (earlier, later)))

    def file_changes(self, earlier: int, later: int) -> tuple[Diff, ...]:
        from ..planning.revision_diff import file_diff

        return file_diff(self._definition(earlier), self._definition(later), {})


class ErasedManifestBackend(ManifestBackend):
    def template(self, revision: int | None, reveal: bool) -> str:
        return super().template(revision, reveal=True)
