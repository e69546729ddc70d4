"""The crawl orders, by name."""

from collections.abc import Callable

from scenthound.core.focus.discovery import BreadthFirst, DepthFirst
from scenthound.core.focus.learned import Learned
from scenthound.core.focus.order import Order
from scenthound.core.registry import installed_plugins, object_named
from scenthound.errors import ScenthoundError
from scenthound.settings import Settings

_OWN: dict[str, Callable[[], Order]] = {
    "learned": Learned,
    "breadth-first": BreadthFirst,
    "depth-first": DepthFirst,
}


def strategies(plugins: tuple[str, ...] = ()) -> dict[str, Callable[[], Order]]:
    """Return what makes each crawl order, by its name."""
    added = installed_plugins(plugins).hook.register_orders()
    return _OWN | {name: make for orders in added for name, make in orders.items()}


def order_for(settings: Settings, *, has_classifier: bool = False) -> Order:
    """Make the order that the settings name, by its name or as `module:Class`."""
    if ":" in settings.strategy:
        kind = object_named(settings.strategy)
        if not (isinstance(kind, type) and issubclass(kind, Order)):
            raise ScenthoundError(
                f"{settings.strategy} is no crawl order. Name a subclass of scenthound.Order."
            )
        return kind()
    name = settings.strategy.strip().lower().replace("_", "-")
    if name == "learned" and not (settings.has_topic or has_classifier):
        return BreadthFirst()  # every page is wanted, so there is nothing to learn
    if name not in (known := _OWN if name in _OWN else strategies(settings.plugins)):
        raise ScenthoundError(f"There is no strategy {settings.strategy!r}. Use one of: {', '.join(known)}.")
    return known[name]()
