"""Write the package's table of month names from the Unicode CLDR, as Babel ships it.

pip install babel
python benchmarks/month_names.py
"""

import json
from pathlib import Path

from babel import Locale

from scenthound.core.extract import dates

# Languages whose pages mostly date by the Gregorian calendar, and spell its months in words.
LANGUAGES = """en de fr es pt it nl ru pl tr id af ar az be bg bn bs ca cs cy da el eo et eu fi ga gl he hi
hr hu hy is ka kk lt lv mk mr ms nb nn ro sk sl sq sr sr_Latn sv sw ta te tl uk ur uz"""


def names_of(language):
    contexts = Locale.parse(language).months
    forms = [
        contexts[context][width] for context in ("format", "stand-alone") for width in ("wide", "abbreviated")
    ]
    months = [{form[number].lower().rstrip(".").split()[-1] for form in forms} for number in range(1, 13)]
    return [sorted(name for name in names if len(name) > 2 and not name.isdigit()) for names in months]


if __name__ == "__main__":
    table = {}
    for language in LANGUAGES.split():
        months = table.setdefault(language.partition("_")[0], [""] * 12)
        months[:] = [
            " ".join([*old.split(), *new]) for old, new in zip(months, names_of(language), strict=True)
        ]
    rows = (f'"{language}": {json.dumps(months, ensure_ascii=False)}' for language, months in table.items())
    Path(dates.__file__).with_name("month_names.json").write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")
