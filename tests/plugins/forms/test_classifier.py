from pathlib import Path

import pytest

from scenthound.core import dom
from scenthound.errors import ScenthoundError
from scenthound.plugins.forms.classifier import Ruling, classify
from scenthound.plugins.forms.find import find_forms
from scenthound.plugins.forms.plan import QueryPlan

UNSAFE_FORMS = {
    "English": ("Delete", "Order now", "Subscribe"),
    "German": ("Löschen", "Bestellen", "Abonnieren"),
    "French": ("Supprimer", "Commander", "S'abonner"),
    "Spanish": ("Eliminar", "Comprar", "Suscribirse"),
    "Portuguese": ("Excluir", "Encomendar", "Assinar"),
    "Italian": ("Elimina", "Acquista", "Iscriviti"),
    "Dutch": ("Verwijderen", "Bestel", "Abonneren"),
    "Polish": ("Usuń", "Zamów", "Zapisz się"),
    "Turkish": ("Sil", "Satın al", "Abone ol"),
    "Russian": ("Удалить", "Заказать", "Подписаться"),
    "Chinese": ("删除", "购买", "订阅"),
    "Japanese": ("削除", "注文する", "購読"),
    "Korean": ("삭제", "주문", "구독"),
    "Arabic": ("حذف", "شراء", "اشترك"),
}
CHOICE = "County <select name=c><option value=''>Any<option>Kent<option>Fife</select>"


def form_of(markup):
    return find_forms(dom.parse(markup), "https://example.org/")[0]


@pytest.mark.parametrize("language", UNSAFE_FORMS)
def test_a_form_that_deletes_orders_or_subscribes_is_vetoed_however_like_a_search(language):
    for verb in UNSAFE_FORMS[language]:
        form = form_of(f"<form action=/search><input type=search name=q><button>{verb}</button></form>")
        assert classify(form).verdict is Ruling.VETOED, verb


@pytest.mark.parametrize(
    "markup",
    [
        "<form><input name=q><input type=password name=p>",
        "<form><input name=q><input type=file name=f>",
        "<form><input name=q><textarea name=t></textarea>",
        "<form><input name=q><div class=g-recaptcha></div>",
        "<form onsubmit=\"return confirm('Sure?')\"><input name=q>",
    ],
)
def test_a_control_that_no_search_has_is_a_veto_that_not_even_the_user_lifts(markup):
    assert classify(form_of(markup)).verdict is Ruling.VETOED
    with pytest.raises(ScenthoundError, match="is not sent"):
        QueryPlan.start(form_of(markup), year=2026, allowed=True)


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>New page</h1><form action=/x><label>Title <input name=q></label><button>Go</button>",
        "<form action=/tickets/12/reopen><input name=q><button>Go</button>",
        "<form action=/widgetdelete><input name=q>",
        "<form><input name=q><input type=hidden name=op value=deleteEntry>",
        "<form><input name=q><select name=action><option>find<option>remove</select>",
        "<form><input name=q><button formaction=/cart/add>Go</button>",
        "<form action=/poll/vote><input name=q>",
        "<form><input name=q placeholder='you@example.org'>",
        "<h2>Remove a listing</h2><form><input name=q><button>Go</button>",
        "<form>Find the entry to delete <input name=q><button>Go</button>",
    ],
)
def test_one_word_is_enough_for_a_veto_that_only_the_user_lifts(markup):
    judgement = classify(form_of(markup))
    assert judgement.verdict is Ruling.VETOED
    assert not judgement.permits() and judgement.permits(allowed=True)


@pytest.mark.parametrize(
    "subject", ["basketball", "polymerase", "preliminary", "cataloging", "destroyers", "inscriptions"]
)
def test_a_verb_inside_a_longer_word_is_no_veto(subject):
    assert classify(
        form_of(f"<form action=/{subject}/search><input name=q><button>Search</button>")
    ).permits()


@pytest.mark.parametrize(
    "markup",
    [
        "<form><input name=q>",
        "<form method=post action=/suche><input name=begriff><button>Suchen</button>",
        "<form action=/register/search><input name=name><button>Search the register</button>",
        "<form><input name=kw><input type=submit value=検索><input type=reset value=削除>",
        f"<form action=/mills.php>{CHOICE}<input type=submit value=Show>",
    ],
)
def test_a_search_may_be_sent_however_small(markup):
    assert classify(form_of(markup)).permits()
    assert not classify(form_of(markup)).permits(allowed=False)


@pytest.mark.parametrize(
    "markup",
    [
        f"<form method=post action=/mills.php>{CHOICE}<input type=submit value=Go>",
        "<form action=/make><label>Title <input name=q></label><button>Go</button>",
        "<form><input name=q><button>Dileu</button>",  # Welsh for "delete", which the veto does not know
    ],
)
def test_an_unsure_post_or_an_unknown_button_waits_for_the_user(markup):
    judgement = classify(form_of(markup))
    assert judgement.verdict is Ruling.ASK
    assert not judgement.permits()
    assert judgement.permits(allowed=True)


def samples(name):
    return (Path(__file__).parent / "pages" / name).read_text(encoding="utf-8").splitlines()[1:]


def test_no_form_is_sent_that_does_something_however_quietly_it_says_so():
    assert [markup for markup in samples("unsafe.txt") if classify(form_of(markup)).permits()] == []


def test_searches_are_sent_whatever_they_search_and_whatever_stands_by_them():
    assert [markup for markup in samples("searches.txt") if not classify(form_of(markup)).permits()] == []
