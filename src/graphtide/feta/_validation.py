"""Which of a job's known keys are refused here, and which only earn a note."""

from itertools import pairwise

from pydantic.alias_generators import to_pascal

from graphtide.core.errors import InputError, phrase
from graphtide.feta import _components
from graphtide.feta._job import Action, Grow, Job, LikelihoodAction, Measure

_RUNNABLE = "Measure, Grow, Likelihood, FitMixedModel, ParseTest or Translate"
_WEIGHT_SLACK = 0.0005
_OPERATION_KEYS = {
    "PreferentialAttachment": {"initial_degree", "init_degree"},
    "Email": {"no_recipients", "prop_internal"},
    "Clone": {"file_name", "start"},
}


def action_of(job: Job) -> Action:
    given = {to_pascal(name): value for name, value in job.action if value is not None}
    if len(given) != 1:
        raise InputError(
            f"Action names {len(given)} actions, and a job has one", hint=f"Give it {_RUNNABLE}."
        )
    ((name, action),) = given.items()
    if not isinstance(action, Action):
        raise InputError(f"Action.{name} is not run here", hint=f"Use {_RUNNABLE}.")
    return action


def checked(job: Job, action: Action) -> list[str]:
    """Refuse what cannot be run, and return a note for each thing that runs in another way."""
    notes = []
    # FETA3 reads the types' columns whether or not Typed is given.
    is_typed = job.data.typed if job.data.written("typed") else job.data.source_type >= 0
    if is_typed or (isinstance(action, Measure) and "NoNodesByType" in (action.statistics or [])):
        raise InputError(
            "typed networks (Data.Typed, SourceType, NoNodesByType) are not run from a job",
            hint=phrase(
                "Without a job, give {nodes_file} and fit a term such as product(same(type))."
            ),
        )
    if job.data.written("no_recents"):
        notes.append("NoRecents is not used.")
    if isinstance(action, Measure) and action.print_deg_vector:
        notes.append("PrintDegVector is not used: FileName gives the degree distributions.")
    if isinstance(action, LikelihoodAction):
        if unused := action.written("granularity", "interval", "debug_mode"):
            notes.append(f"Not used, as there is no grid and no sampling: {', '.join(unused)}.")
        if action.ordered_data:
            notes.append(
                "OrderedData is not used: links that share a time are scored in every order. "
                "Give each its own time to impose one."
            )
    if isinstance(action, Grow):
        _check_operations(job)
    if isinstance(action, Grow | LikelihoodAction):
        notes += _checked_object_model(job, action.key)
    return list(dict.fromkeys(notes))


def _check_operations(job: Job) -> None:
    if (model := job.operation_model) is None:
        raise InputError("a Grow job lacks the key 'OperationModel'", hint="Add it.")
    if model.name not in _OPERATION_KEYS:
        raise InputError(
            f"OperationModel.Name: {model.name} grows typed networks, which are not run here",
            hint=f"Use {', '.join(_OPERATION_KEYS)}.",
        )
    own = _OPERATION_KEYS[model.name]
    if strays := model.written(*sorted(model.model_fields_set - own - {"name"})):
        raise InputError(
            f"OperationModel has the key {strays[0]!r}, which {model.name} does not take",
            hint=f"It takes {' and '.join(map(to_pascal, sorted(own)))}.",
        )
    if model.name == "Clone" and model.file_name is None:
        raise InputError("OperationModel lacks the key 'FileName'", hint="Name a .feta file.")


def _checked_object_model(job: Job, action: str) -> list[str]:
    if not job.object_model:
        raise InputError(f"a {action} job needs an 'ObjectModel'", hint="Add one interval or more.")
    for index, (earlier, later) in enumerate(pairwise(job.object_model), 1):
        if later.start < earlier.end:
            raise InputError(
                f"ObjectModel[{index}] starts at {later.start}, before the interval above it ends",
                hint=f"Start it at {earlier.end}.",
            )
    notes = []
    for index, interval in enumerate(job.object_model):
        place = f"ObjectModel[{index}]"
        if interval.end < interval.start:
            raise InputError(f"{place} ends before it starts", hint="Swap Start and End.")
        total = sum(component.weight for component in interval.components)
        if action != "FitMixedModel" and abs(total - 1) > _WEIGHT_SLACK:
            raise InputError(f"the weights of {place} sum to {total:g}", hint="Make them sum to 1.")
        for position, component in enumerate(interval.components):
            within = f"{place}.Components[{position}]"
            notes += _components.checked(component, within, job.data.directed, action == "Grow")
    return notes
