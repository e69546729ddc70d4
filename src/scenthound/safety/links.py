"""Judge from its address, text and markup whether a link may act."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from scenthound.records import Link
from scenthound.urls import origin_of

_SIGN_OUT = (
    r"(?:log|sign)[ _-]?(?:me[ _-]?)?(?:out|off)|end[ _-]?session|abmeld(?:en|ung)|ausloggen"
    r"|(?:se[ _-]|me[ _-])?d[ée]conne(?:xion|cter)|cerrar[ _-]?sesi[óo]n|desconectar(?:se)?"
    r"|(?:terminar|encerrar)[ _-]?sess[ãa]o|disconnetti(?:ti)?|uitloggen|afmelden|logg?a?[ _-]?u[td]"
    r"|kirjaudu[ _-]?ulos|wyloguj(?:[ _-]się)?|odhl[áa]sit(?:[ _-]se)?|kijelentkez[ée]s|deconectare"
    r"|[çc][ıi]k[ıi][şs][ _-]?yap|oturumu[ _-]?kapat|đăng xuất|αποσύνδεση|تسجيل الخروج|התנתקות"
    r"|ログアウト|サインアウト|로그아웃|退出登[录錄]|登出|注销|लॉग आउट|ออกจากระบบ"
)
# These also mean "leave" or "exit", so they count only as a link's whole text.
_LEAVE = r"salir|sair|esci|keluar|выйти|выход|вийти|вихід|退出|خروج|çıkış"
_SIGN_OUT_URL = re.compile(rf"(?:(?<![^\W_])|(?<=do)|(?<=user))(?:{_SIGN_OUT})(?![^\W_])", re.IGNORECASE)
_SIGN_OUT_ANCHOR = re.compile(rf"\W*+(?:(?:{_SIGN_OUT})\b.{{0,24}}|(?:{_LEAVE})\W*)", re.IGNORECASE)


class Hazard(NamedTuple):
    """One sign that a link may act."""

    detail: str
    part: str  # of the address, which an --include must name to overrule the sign


def hazards(url: str, anchor: str = "", *, is_signed_in: bool = False) -> Iterator[Hazard]:
    """Yield each sign that a GET of this address may change something."""
    if is_signed_in and (found := _SIGN_OUT_URL.search(unquote(url[len(origin_of(url)) :]))):
        yield Hazard(f'its address has "{found[0]}"', found[0])
    elif is_signed_in and _SIGN_OUT_ANCHOR.fullmatch(anchor):
        yield Hazard(f'its text is "{anchor}"', url.rpartition("/")[2])


def link_hazard(link: Link, *, is_signed_in: bool) -> str:
    """Return what this link gives away beyond its address, to be kept with the URL."""
    return f"a link to it has {link.mark}" if link.mark else ""


def refusing_hazard(
    url: str, anchor: str, kept: str, include: Sequence[re.Pattern[str]], *, is_signed_in: bool
) -> str:
    """Return why not to request this address, or an empty string."""
    return kept or next((each.detail for each in hazards(url, anchor, is_signed_in=is_signed_in)), "")
