"""Read one page: whose it is, what it states, and where that person's other pages are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from scenthound.core import urls
from scenthound.core.dom import Element, Tree
from scenthound.plugins.people import details
from scenthound.plugins.people.claims import Claim, Standing, read_claims
from scenthound.plugins.people.facts import SURE_CONFIDENCE, Bond, Degree, Kind, Profile, Reading, Role, Tie
from scenthound.plugins.people.interests import MAX_INTERESTS, find_interests
from scenthound.plugins.people.judging import MANY_PEOPLE, glance, judge
from scenthound.plugins.people.layout import Line, Zone, lines_of_text, lines_of_tree, with_sections
from scenthound.plugins.people.lexicon import Institution, Lexicon
from scenthound.plugins.people.markup import Marked, read_markup
from scenthound.plugins.people.names import as_name, could_be_same, find_owner, labelled_name
from scenthound.plugins.people.own_links import count_named_links, find_home_pages, find_own_links
from scenthound.plugins.people.passages import ASIDE, HEADER
from scenthound.plugins.people.relations import Relation, is_side_post

MAX_OWN_LINKS = 6

_AS_STUDENT = re.compile(r" ?(?:student|candidate|scholar)$", re.IGNORECASE)
_RANK = re.compile(
    r"profess|lecturer|reader|dozent|post-? ?doc|(?:senior|principal|staff) .*(?:ist|researcher)$",
    re.IGNORECASE,
)
_JOB = re.compile(r" (?:researcher|fellow|associate|leader|\w+ist)$|investigator", re.IGNORECASE)
_BONDS = {Relation.EDUCATION: Bond.EDUCATION, Relation.PAST_POST: Bond.POST, Relation.ORIGIN: Bond.ORIGIN}


def read_profile(page: Tree | str, url: str, lexicon: Lexicon, *, is_profile: bool = False) -> Reading:
    """Read an HTML tree, or plain text with its line ends. `is_profile` overrules the test of its kind."""
    if isinstance(page, str):
        lines = list(with_sections(lines_of_text(page), lexicon))
        title = next((line.text for line in lines[:3] if as_name(line.text, lexicon)), "")
        return _read(url, title, lines, Marked(), [], lexicon, is_profile)
    tree = page
    heading = tree.select_one("title")
    title = " ".join(heading.text.split())[:300] if heading else ""
    lines = list(with_sections(lines_of_tree(tree, title), lexicon))
    mailto = tree.select('a[href^="mailto:" i]')[:20]
    offered = [unquote(a.attr("href") or "")[7:] for a in mailto if not _is_the_site_s(a)]
    reading = _read(url, title, lines, read_markup(tree), offered, lexicon, is_profile)
    if (
        reading.kind is Kind.OTHER
        and reading.profile is None
        and count_named_links(tree, lexicon) >= MANY_PEOPLE
    ):
        reading = replace(reading, kind=Kind.DIRECTORY)
    home_pages = find_home_pages(
        tree, url, lexicon, titled_only=reading.kind in (Kind.PROFILE, Kind.OTHER_PERSON)
    )
    reading = replace(reading, home_pages=tuple(dict.fromkeys(home_pages)))
    if reading.profile is None:
        return reading
    own_links = dict.fromkeys(find_own_links(tree, url, reading.profile.name, lexicon))
    return replace(reading, own_links=tuple(own_links)[:MAX_OWN_LINKS])


def _is_the_site_s(link: Element) -> bool:
    frame = link.closest("footer, nav")
    return frame is not None and frame.closest("article, main") is None


def _read(
    url: str,
    title: str,
    lines: list[Line],
    marked: Marked,
    offered: list[str],
    lexicon: Lexicon,
    is_profile: bool,
) -> Reading:
    owner = find_owner(title, marked.name, lines, lexicon)
    site = details.read_site(url, title, lines, owner, lexicon)
    body = [line for line in lines if line.zone is Zone.MAIN]
    look = glance(url, title, lines, owner, site, lexicon)
    if owner is None and (look.has_many_people or not look.is_part):
        return Reading(url, 0.0, Kind.DIRECTORY if look.is_listing else Kind.OTHER, site=site)

    if (
        owner
        and not is_profile
        and (other := labelled_name(body, lexicon))
        and not could_be_same(owner, other)
    ):
        return Reading(url, 0.0, Kind.OTHER, site=site)  # such as the sample CV of a site's theme

    host = lexicon.domains.get(urls.domain_of(urls.host_of(url)))
    claims = _dated(read_claims([*lines, *_marked_lines(marked)], owner, lexicon), host)
    interests = marked.interests[:MAX_INTERESTS] or find_interests(lines)
    profile = replace(_profile(url, owner, claims), interests=interests, is_subpage=look.is_part)
    if not profile.has_moved:  # or else these belong to the post that was left
        top = [
            line.text
            for line in lines
            if line.zone not in (Zone.MENU, Zone.GUEST) and line.section in ("", "about")
        ]
        profile = replace(
            profile,
            country=profile.country or details.country_of_address(top[:25], lexicon),
            department=details.find_department(lines, claims, title),
            email=details.find_email([marked.email or "", *offered], lines, owner),
        )
    chance, kind = (1.0, Kind.PROFILE) if is_profile else judge(look, profile, body, marked, lexicon)
    may_be_linked = (
        kind is Kind.OTHER and (look.is_part or (look.is_named and not look.is_listing)) and not look.is_story
    )
    return Reading(url, chance, kind, profile if kind is Kind.PROFILE or may_be_linked else None, site=site)


def _marked_lines(marked: Marked) -> Iterator[Line]:
    if marked.title:
        yield Line(marked.title, section="title")
    if marked.institution:
        yield Line(marked.institution, section="institution")
    yield from (Line(school, section="education") for school in marked.schools)
    yield from (Line(place, section="origin") for place in marked.origins)


def _dated(claims: list[Claim], host: Institution | None) -> list[Claim]:
    """Take undated posts as ended, except the latest if neither page nor host tells of another."""
    undated = [c for c in claims if c.relation is Relation.UNDATED_POST]
    named = [claim for claim in undated if claim.institution and claim.context != ASIDE]
    if titled := _main_title(_present(claims)):  # a post under another title is not the present one
        words = set((titled.what or "").lower().split())
        named = [c for c in named if not c.what or not c.context or words == set(c.what.lower().split())]
    # A CV lists the latest post first, and a biography tells of it last.
    latest = max(
        named if named and named[0].context else named[::-1],
        key=lambda c: (bool(c.what and not c.year), c.year or 0),
        default=None,
    )
    stated = _employer(_present(claims))
    if (
        host
        and not (stated and stated.country)
        and not any(claim.country in (host.country, None) for claim in named)
    ):
        stated = Claim(Relation.PRESENT_POST, 1, "", "", institution=host.name, standing=Standing.KNOWN)
    now = (
        stated
        if stated and (stated.standing > Standing.NAME or stated.context != HEADER)
        else latest or stated
    )

    def relation(claim: Claim) -> Relation:
        if claim is now or (now and claim.institution == now.institution):
            return Relation.PRESENT_POST
        if now and claim.country == now.country and min(claim.standing, now.standing) < Standing.KNOWN:
            return Relation.NONE  # perhaps another name for the same employer
        return Relation.PAST_POST if claim.institution or claim.country else Relation.PRESENT_POST

    dated = [c for c in claims if c.relation is not Relation.UNDATED_POST]
    return dated + [replace(claim, relation=relation(claim)) for claim in undated]


def _present(claims: Sequence[Claim]) -> list[Claim]:
    """The present posts, the most telling first. A side appointment counts only if there is no other."""
    posts = [claim for claim in claims if claim.relation is Relation.PRESENT_POST]
    if any(claim.institution and claim.confidence >= 0.5 for claim in posts):
        posts = [claim for claim in posts if claim.confidence >= 0.5 or claim.what]
    posts.sort(key=lambda claim: (not claim.is_move, claim.context == ASIDE, claim.is_address))
    main = [claim for claim in posts if not is_side_post(claim.what or "")]
    return main if any(claim.what for claim in main) else [c for c in posts if " also " not in c.quote]


def _main_title(present: Sequence[Claim]) -> Claim | None:
    """A rank outranks a job's name, which outranks a vague word such as "researcher"."""

    def precedence(claim: Claim) -> tuple[bool, bool, int]:
        what = claim.what or ""
        if claim.group == Role.RESEARCHER:
            weight = 5 if _RANK.search(what) else 3 if _JOB.search(what) else 1
        else:
            is_assistant = what.lower().endswith("assistant")
            weight = {Role.STUDENT: 2 if is_assistant else 4, Role.STAFF: 0}.get(Role(claim.group), -1)
        return claim.is_move, claim.context != ASIDE, weight

    titled = [claim for claim in present if claim.what and claim.group in tuple(Role)]
    if titled and titled[0].group == Role.STUDENT and precedence(titled[0])[2] == 4:
        return titled[0]
    if titled and titled[0].group == Role.STAFF:  # office staff also write of researchers
        is_joint = " and " in titled[0].quote
        titled = [
            c
            for c in titled
            if c is titled[0] or precedence(c)[2] >= 3 or (is_joint and c.quote == titled[0].quote)
        ]
    return max(titled, key=precedence, default=None)


def _employer(present: Sequence[Claim]) -> Claim | None:
    """The organisation of the main title, unless that is a part of one that is named without a title."""
    titled = _main_title(present)

    def precedence(claim: Claim) -> tuple[bool | int, ...]:
        is_same_post = not claim.what or not titled or claim.what.lower() == (titled.what or "").lower()
        is_main = claim is titled and (
            claim.standing is Standing.KNOWN or bool(claim.country and not claim.is_guess)
        )
        return claim.is_move, is_main, claim.context != ASIDE, is_same_post, claim.standing

    named = [claim for claim in present if claim.institution]
    best = max(named, key=precedence, default=None)
    if best and best.standing is Standing.UNIT:
        return max(named, key=lambda claim: claim.standing)
    return best


def _profile(url: str, owner: str | None, claims: Sequence[Claim]) -> Profile:
    present = _present(claims)
    titled, employer = _main_title(present), _employer(present)
    places = (
        c
        for c in present
        if c.standing <= Standing.NAME or (employer and c.institution == employer.institution)
    )
    placed = min((c for c in (employer, *places) if c and c.country), key=lambda c: c.is_guess, default=None)
    sure = [claim for claim in claims if claim.confidence >= SURE_CONFIDENCE]
    degrees = [
        Degree(
            _AS_STUDENT.sub("", claim.what or ""),
            claim.group if claim.group not in tuple(Role) else "",
            claim.institution or "",
            claim.country,
            claim.year,
        )
        for claim in sure
        if claim.relation is Relation.EDUCATION and (claim.institution or claim.country)
    ]
    ties = {
        (claim.country, bond, claim.quote): Tie(
            claim.country, bond, url, " ".join(claim.quote.split()), claim.confidence
        )
        for claim in sorted(claims, key=lambda claim: claim.confidence)
        if claim.country and (bond := _BONDS.get(claim.relation))
    }
    past = (c.institution for c in sure if c.relation is Relation.PAST_POST and c.institution)
    is_bare = employer is not None and employer.context == HEADER and not employer.what
    is_unknown = employer is not None and (employer.standing < Standing.KNOWN or employer.confidence < 0.5)
    return Profile(
        name=owner,
        role=Role(titled.group) if titled else None,
        title=_as_title(titled.what) if titled and titled.what else None,
        institution=employer.institution if employer else None,
        country=placed.country if placed else None,
        degrees=distinct_degrees(degrees),
        ties=tuple(ties.values())[::-1],
        past_institutions=tuple(dict.fromkeys(past)),
        has_moved=bool(employer and employer.is_move),
        is_post_guessed=is_bare or is_unknown or bool(placed and placed.is_guess),
        latest_year=max((c.year or 0 for c in sure if c.relation is not Relation.EDUCATION), default=0),
    )


def _as_title(printed: str) -> str:
    """The holder's title: "Lecturer" for "lectureship", and "Chair" for "Chair in"."""
    title = re.sub(r"(?: in| of|(?<=professor)ship|(?<=reader)ship)$", "", printed, flags=re.IGNORECASE)
    title = re.sub(r"(?<=ecture)ship$", "r", re.sub(r".* the faculty$", "faculty member", title))
    return title[0].upper() + title[1:]


def distinct_degrees(degrees: Sequence[Degree]) -> tuple[Degree, ...]:
    """One for each level and institution, however often and however vaguely it is mentioned."""
    named = {degree.institution for degree in degrees if degree.level}
    kept: dict[tuple[str, str], Degree] = {}
    for degree in sorted(degrees, key=lambda degree: degree.year is None):
        if degree.level or degree.institution not in named:
            kept.setdefault((degree.level, degree.institution), degree)
    return tuple(kept.values())
