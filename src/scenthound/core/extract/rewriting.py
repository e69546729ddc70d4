"""Rewrite markup that a browser shows differently from how its text reads.

After these steps, the text of an element is what a reader sees of it, or could see with a click.
"""

import re
from contextlib import suppress

from scenthound.core.dom import Element, Text
from scenthound.core.extract import formulas

_NEVER_TEXT = ("script", "style", "template", "svg", "select", "datalist", "textarea", "iframe", "noframes")
_REWRITTEN = ("sup", "sub", "math", "rt", "rp", "pre", "img")
# React's instructions to move a streamed segment (S) to its boundary (B) or placeholder (P).
_STREAMED = re.compile(r'\$R[CRS]\("([\w:-]{1,40})","([\w:-]{1,40})"')
_TEX_IMAGE = re.compile(r"(?:^| )(?:math|latex|tex)(?: |$)")
_LINE_NUMBERS = (
    ".linenos, .lineno, .ln, .lnt, .line-numbers-rows, .linenumber, span.line-number, .hljs-ln-numbers"
)
_ONLY_NUMBERS = re.compile(r"\s*+\d[\d\s]*+")


def remove_non_text(body: Element) -> None:
    """Remove scripts, styles and the like, after taking from them the content that they hold or place."""
    elements = list(body.iter_elements(_NEVER_TEXT))
    if any(element.tag == "template" and element.attr("id") for element in elements):
        _place_streamed(body, [element for element in elements if element.tag == "script"])
    for element in elements:
        if element.tag == "script" and (element.attr("type") or "").startswith("math/tex"):
            formulas.rewrite_tex_script(element)
        elif element.tag == "textarea":
            element.clear()  # the empty element still marks a reply form
        else:
            element.extract()


def _place_streamed(body: Element, scripts: list[Element]) -> None:
    by_id = {element.attr("id"): element for element in body.select("template[id], [hidden][id]")}
    for script in scripts:
        for names in _STREAMED.findall(script.text):
            place, segment = by_id.pop(names[0], None), by_id.pop(names[1], None)
            if place is None or segment is None:
                continue
            if segment.tag == "template":
                place, segment = segment, place
            if place.parent is not None and segment not in place.ancestors:
                place.insert_before(*segment.children)


def rewrite_inline(content: Element) -> None:
    """Rewrite formulas, superscripts, ruby, code and masked addresses."""
    for element in reversed(list(content.iter_elements(_REWRITTEN))):
        match element.tag:
            case "sup" | "sub":
                formulas.rewrite_script(element)
            case "math":
                formulas.rewrite_math(element)
            case "pre":
                _remove_line_numbers(element)
            case "img":
                if _TEX_IMAGE.search(element.attr("class") or "") and element.attr("alt"):
                    formulas.rewrite_tex_image(element)
            case _:
                element.extract()
    for masked in content.select("[data-cfemail]"):
        _unmask(masked)


def _remove_line_numbers(code: Element) -> None:
    """Remove numbers that stand in the lines of `code`, or a table cell of numbers beside it."""
    if _ONLY_NUMBERS.fullmatch(code.text):
        cell = code.closest("td")
        beside = cell and next((node for node in cell.next_siblings if isinstance(node, Element)), None)
        if cell and beside and _ONLY_NUMBERS.fullmatch(cell.text) and beside.find("pre"):
            cell.extract()
        return
    for number in code.select(_LINE_NUMBERS):
        if not number.text.strip(" \n\t\xa0.:|0123456789"):
            number.extract()


def _unmask(masked: Element) -> None:
    """Undo Cloudflare's e-mail obfuscation, whose first byte is the XOR key of the rest."""
    with suppress(ValueError):
        key, *secret = bytes.fromhex(masked.attr("data-cfemail") or "")
        masked.replace_with(Text(bytes(byte ^ key for byte in secret).decode()))


def unfold(content: Element) -> set[Element]:
    """Turn the buttons of tabs and accordions into labels of their panels, and return the panels."""
    controls = content.select("[role=tab], [role=tabpanel], [aria-controls], button[class*=accordion]")
    if not controls:
        return set()
    by_id = {element.attr("id"): element for element in content.select("[id]")}
    tabs = [element for element in controls if element.attr("role") == "tab"]
    tab_panels = [element for element in controls if element.attr("role") == "tabpanel"]
    in_order = dict(zip(tabs, tab_panels, strict=True)) if len(tabs) == len(tab_panels) else {}
    panels = set(tab_panels)
    for control in controls:
        role = control.attr("role")
        panel = by_id.get(control.attr("aria-controls") or "") or in_order.get(control)
        if panel is None and control.tag == "button" and control.attr("aria-controls") is None:
            panel = next((node for node in control.next_siblings if isinstance(node, Element)), None)
        if role == "tabpanel" or panel is None or panel == control or control in panel.ancestors:
            continue
        panels.add(panel)
        if control.closest("h1, h2, h3, h4, h5, h6, dt, p") is None:
            if role == "tab":
                panel.insert(0, control)
            if role == "tab" or control.tag == "button":
                control.tag = "summary"
        elif control.tag == "button":
            control.tag = "span"
    return panels
