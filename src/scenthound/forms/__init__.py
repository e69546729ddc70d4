"""Reach the records behind search forms, and send no other form."""

from scenthound.forms.answers import is_jump_target, is_record, is_result_list
from scenthound.forms.errands import Errand, Note, packed, unpacked
from scenthound.forms.find import find_forms
from scenthound.forms.given import check_values, offered_value
from scenthound.forms.judge import Judgement, Ruling, judge
from scenthound.forms.leads import leads_to_forms
from scenthound.forms.listing import frame_of
from scenthound.forms.model import Field, Form, Option, Role
from scenthound.forms.plan import QUERY_LIMIT, Ask, Plan, State
from scenthound.forms.results import Results, read_results
from scenthound.forms.rows import Row
from scenthound.forms.submit import search_button, submit
from scenthound.forms.words import words_of

__all__ = [
    "QUERY_LIMIT",
    "Ask",
    "Errand",
    "Field",
    "Form",
    "Judgement",
    "Note",
    "Option",
    "Plan",
    "Results",
    "Role",
    "Row",
    "Ruling",
    "State",
    "check_values",
    "find_forms",
    "frame_of",
    "is_jump_target",
    "is_record",
    "is_result_list",
    "judge",
    "leads_to_forms",
    "offered_value",
    "packed",
    "read_results",
    "search_button",
    "submit",
    "unpacked",
    "words_of",
]
