"""Removing a person in the app."""

from tests.traces import files_with


def test_the_app_lists_the_pages_that_name_a_person_and_erases_them_on_request(app, copy_of, tab):
    folder = copy_of("people")
    client = app(folder)
    person = next(
        each
        for each in client.json("/people")["items"]
        if client.json(f"/people/by-id/{each['id']}/mentions")
    )
    page = tab(client)
    page.goto(f"/people/{person['id']}")
    page.get_by_role("link", name="Remove this person").click()
    page.get_by_label("Erase these pages too").check()
    page.get_by_role("button", name="Remove for good").click()
    page.get_by_text("The person is removed").wait_for()
    assert person["id"] not in [each["id"] for each in client.json("/people")["items"]]
    assert files_with(folder, person["name"]) == []
