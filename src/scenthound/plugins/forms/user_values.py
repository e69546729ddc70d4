"""The values that a user gives for a form's fields."""

from collections.abc import Mapping, Sequence

from scenthound.errors import ScenthoundError
from scenthound.plugins.forms.model import FieldRole, Form


def offered_value(form: Form, name: str, typed: str) -> str:
    """Return the value of the option that was typed, by its value or its label, in any letter case."""
    options = [option for field in form.fields if field.name == name for option in field.options]
    if any(option.value == typed for option in options):
        return typed
    meant = {option.value for option in options if typed.casefold() in map(str.casefold, option)}
    return meant.pop() if len(meant) == 1 else typed


def check_values(form: Form, given: Mapping[str, Sequence[str]]) -> None:
    """Refuse values for a field that the form lacks, or that a select does not offer."""
    fields = {
        f.name: f for f in form.fields if f.name and f.type != "hidden" and f.role is not FieldRole.BUTTON
    }
    for name, values in given.items():
        if name not in fields:
            raise ScenthoundError(f'Form {form.key} has no field "{name}". Use one of: {", ".join(fields)}.')
        offered = [option.value for option in fields[name].options]
        if wrong := [value for value in values if offered and value not in offered]:
            raise ScenthoundError(
                f'"{name}" does not offer "{wrong[0]}". Use one of: {", ".join(offered[:30])}.'
            )
