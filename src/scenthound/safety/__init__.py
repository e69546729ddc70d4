"""Whether a request may change something on a site. Links, redirects, rendering and forms all ask here."""

from scenthound.safety.links import Hazard, hazards, link_hazard, refusing_hazard
from scenthound.safety.markup import marked_links, overrides_method

__all__ = ["Hazard", "hazards", "link_hazard", "marked_links", "overrides_method", "refusing_hazard"]
