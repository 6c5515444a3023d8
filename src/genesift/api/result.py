"""A result in the user's hands: its tables, its methods paragraph, and saving it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from genesift import model
from genesift.pipeline.catalog import COMMANDS
from genesift.pipeline.store.folder import opened
from genesift.pipeline.store.formats import read_result
from genesift.pipeline.store.study_file import STUDY_FILE, read_study, write_study
from genesift.pipeline.values import checked

if TYPE_CHECKING:
    from genesift.api.request import Request


@dataclass(frozen=True, eq=False, repr=False)
class Result(model.Result):
    __doc__ = model.Result.__doc__
    _origin: "Request | Path | None" = None  # what was asked, or the study file that says so

    @property
    def methods(self) -> str:
        """The paragraph for a manuscript, followed by its references."""
        from genesift.reporting.manuscript import methods_text

        return methods_text(self)

    def save(self, folder: Any, *, report: bool = True, figures: bool = False) -> None:
        """Write the result as `out=` would have.

        Parameters
        ----------
        folder
            Where to. Results of another analysis there are moved aside.
        report
            Also write the report, workbook and exports.
        figures
            Also write every figure as SVG and PDF.
        """
        from genesift.api.publish import publish

        origin, path = self._origin, Path(folder).expanduser()
        record = {name: value for name, value in self.record.items() if name != "folder"}
        if origin is not None and not isinstance(origin, Path):
            record["inputs"] = origin.identities(in_memory=True)

        def study(staging: Path) -> None:
            if isinstance(origin, Path):
                name, data, stored = read_study(origin)
                write_study(staging, path, name, data, checked(COMMANDS[name].options, stored))
            elif origin is not None:
                write_study(staging, path, origin.command.name, origin.data, origin.chosen)

        with opened(path) as opened_folder:
            publish(opened_folder, replace(self, record=record), study, report=report, figures=figures)


def for_user(result: model.Result, origin: "Request | Path | None" = None) -> Result:
    contrasts: dict[str, Any] = {title: for_user(part) for title, part in result.contrasts.items()}
    return Result(
        result.tables, result.details, result.arrays, result.facts, result.notes, result.record, contrasts, origin
    )


def loaded(folder: Any) -> Result:
    path = Path(folder).expanduser().absolute()
    return for_user(
        read_result(Path(folder).expanduser()), path / STUDY_FILE if (path / STUDY_FILE).is_file() else None
    )
