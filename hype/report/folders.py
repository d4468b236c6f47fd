"""Reading one results folder, or joining several."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from pathlib import Path

from hype.errors import HypeError
from hype.parts.catalogue import Catalogue
from hype.records.flat import FlatSpec
from hype.records.manifest import Manifest, manifest_path, read_manifest
from hype.records.record import find_finished, read_record
from hype.records.trial import TrialDesign
from hype.report.results import Results, Run, StudyResults, distinct, group, listing

Located = tuple[Path, Manifest]
TIMES = "times"  # no two machines agree on them, so they are no reason to stop


def read_folder(root: Path, studies: Iterable[str]) -> Results:
    return _join([(root, read_manifest(manifest_path(root, study))) for study in studies])


def join_folders(
    roots: Sequence[Path], keep_first: bool = False, pending: Mapping[Path, Manifest] = {}
) -> Results:
    """Every study of every folder. `keep_first` settles conflicting records by the order of `roots`.

    `pending` has, by folder, a manifest that is not yet written.
    """
    plans = []
    for root in roots:
        pattern = manifest_path(root, "*")
        found = {path.stem: read_manifest(path) for path in sorted(pattern.parent.glob(pattern.name))}
        if root in pending:
            found[pending[root].study] = pending[root]
        if not found:
            raise HypeError(f"{root} has no studies/*.json. Name a results folder, such as results/quick.")
        plans += [(root, manifest) for manifest in found.values()]
    return _join(plans, keep_first)


def _join(plans: list[Located], keep_first: bool = False) -> Results:
    _check_alike(plans)
    roots = distinct(root for root, _ in plans)
    read = cache(read_record)
    catalogue = Catalogue()
    studies: dict[str, StudyResults] = {}
    versions: list[Run] = []
    for name, parts in sorted(group((manifest for _, manifest in plans), lambda m: m.study).items()):
        datasets = {entry.dataset.name: entry for part in parts for entry in part.datasets}
        reuse = any(part.reuse_old_runs for part in parts)
        runs = []
        for entries in group((e for part in parts for e in part.runs), lambda e: e.spec.id).values():
            spec = _completed(entries[0].spec, catalogue)
            choices = distinct(tuple(entry.folders) for entry in entries)
            wanted = [folder for folders in choices for folder in folders]
            run = Run(spec, datasets[spec.dataset], roots[0], wanted[0])
            found = []
            for root, folders in product(roots, choices):
                if path := find_finished([root / folder for folder in folders], reuse):
                    at = path.relative_to(root).as_posix()
                    found.append(replace(run, root=root, folder=at, record=read(path), old=at not in wanted))
            found = [version for version in found if not version.old] or found
            versions += found
            runs.append(found[0] if found else run)
        overrides = distinct(text for part in parts for text in part.overrides)
        trial = _joined_trial([part.trial for part in parts if part.trial], keep_first)
        if trial and len(parts) > 1:
            entered = {run for entrant in trial.entrants for run in entrant.runs}
            runs = [run for run in runs if run.spec.id in entered]
        definitions = _definitions(parts, runs)
        studies[name] = StudyResults(name, parts[0].kind, overrides, datasets, runs, definitions, trial)
    if len(roots) > 1:
        _settle(studies, sorted(versions, key=lambda run: roots.index(run.root)), keep_first)
    return Results(plans[0][1].scale if plans else "", studies)


def _completed(spec: FlatSpec, catalogue: Catalogue) -> FlatSpec:
    """A run lacks the settings that were added since. Their defaults stand for what it did."""
    if not spec.analysis:
        with suppress(HypeError):  # a plugin's, which a report does not load
            return FlatSpec(spec.id, catalogue.spec(spec.values).settings() | spec.values)
    return spec


def _joined_trial(designs: list[TrialDesign], keep_first: bool) -> TrialDesign | None:
    """One trial of all their methods, splits and seeds. Its methods must have been tuned alike."""
    if len(designs) < 2:
        return designs[0] if designs else None
    entered = [entrant for design in designs for entrant in design.entrants]
    faults = [
        f"{name}: {' and '.join(map(str, found))}"
        for name in ("baseline", "margin")
        if len(found := distinct(getattr(design, name) for design in designs)) > 1
    ]
    for dataset, same in group(entered, lambda entrant: entrant.dataset).items():
        if len(counts := distinct(entrant.candidates for entrant in same)) > 1:
            faults.append(f"{dataset}: {' and '.join(map(str, counts))} candidates")
    entrants = []
    for same in group(entered, lambda e: (e.dataset, e.method, e.split)).values():
        first, *others = [entrant for entrant in same if entrant.runs] or same
        alike = [other for other in others if other.chosen == first.chosen]
        if alike != others:
            faults.append(f"{first.method} on {first.dataset}, split {first.split}: different choices")
        runs = distinct(run for entrant in (first, *alike) for run in entrant.runs)
        entrants.append(first.model_copy(update={"runs": runs}))
    if faults and not keep_first:
        raise HypeError(
            f"The folders hold different trials:\n{listing(faults)}\n"
            "Report them apart, or pass --keep-first to follow the folder named first."
        )
    twins = {method: twin for design in designs for method, twin in design.twins.items()}
    return designs[0].model_copy(update={"twins": twins, "entrants": entrants})


def _definitions(manifests: list[Manifest], runs: list[Run]) -> frozenset[tuple[str, str]]:
    """Format 1 digests whole files, and keeps the digests in the records."""
    named = (
        (f"{file}:{name}", digest)
        for manifest in manifests
        for file, names in manifest.definitions.items()
        for name, digest in names.items()
    )
    records = (run.record for run in runs if run.record and not run.old)
    return frozenset(
        [*named, *(item for record in records if record.format == 1 for item in record.code.items())]
    )


def _check_alike(plans: list[Located]) -> None:
    scales = {manifest.scale: manifest_path(root, manifest.study) for root, manifest in plans}
    if len(scales) > 1:
        where = listing([f"{scale}: {path}" for scale, path in scales.items()])
        raise HypeError(f"Results of different scales cannot share a table:\n{where}")
    uses = distinct((e.dataset.name, root, e.digest) for root, manifest in plans for e in manifest.datasets)
    faults = [
        f"{name}: {digest} in {root}, {other_digest} in {other_root}"
        for same in group(uses, lambda use: use[0]).values()
        for (name, root, digest), (_, other_root, other_digest) in combinations(same, 2)
        if root != other_root and digest != other_digest
    ]
    if faults:
        raise HypeError(f"The folders used different data under one name:\n{listing(faults)}")


def _settle(studies: dict[str, StudyResults], versions: list[Run], keep_first: bool) -> None:
    """Refuse runs on which the folders disagree, or mark the first folder's record as disputed."""
    faults = []
    kept = {}
    for key, (first, *others) in group(versions, _identity).items():
        for other in others:
            if other.root != first.root and (what := _difference(first, other)):
                kept[key] = replace(first, disputed=True)
                if what != TIMES:
                    faults.append(f"{first.spec.id}: different {what} in {first.root} and {other.root}")
    if faults and not keep_first:
        raise HypeError(
            f"The folders hold conflicting records:\n{listing(distinct(faults))}\n"
            "Remove the wrong ones, or pass --keep-first to use those of the folder named first."
        )
    for study in studies.values():
        study.runs[:] = [kept.get(_identity(run), run) for run in study.runs]


def _identity(run: Run) -> Path:
    """`<kind>/<id>`: a timing and a training run may share an id."""
    return Path(run.folder).parent


def _difference(one: Run, other: Run) -> str | None:
    fields = {
        "data": ("data",),
        "code": ("code",),
        "scores": ("valid", "test", "parameters"),
        TIMES: ("epoch_seconds", "inference_seconds"),
    }
    for what, names in fields.items():
        first, second = ([run.value(name) for name in names] for run in (one, other))
        if any(a != b and (a == a or b == b) for a, b in zip(first, second, strict=True)):  # NaN equals NaN
            return what
    return None
