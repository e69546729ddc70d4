"""Whether a request may change something on a site. Links, redirects, rendering and forms all ask here."""

from scenthound.core.safety.controls import control_may_act, request_may_act
from scenthound.core.safety.links import Guard, Hazard, commands, hazards
from scenthound.core.safety.markup import marked_links, overrides_method

__all__ = [
    "Guard",
    "Hazard",
    "commands",
    "control_may_act",
    "hazards",
    "marked_links",
    "overrides_method",
    "request_may_act",
]
