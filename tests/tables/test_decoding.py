import pytest

from tests.tables.reading import cells, read


def saved(names, encoding):
    rows = "".join(f"{name},{row * 1.5},{7 - row * row}\n" for row, name in enumerate(names * 5))
    return read(f"city,a,b\n{rows}".encode(encoding))


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("Zürich Genève Málaga Köln Orléans Paris Roma", "cp1252"),
        ("Goiânia Belém Maceió Brasília Vitória Niterói", "cp1252"),
        ("Москва Казань Омск Пермь Самара Тула", "cp1251"),
        ("東京 大阪 名古屋 さいたま 札幌 福岡", "cp932"),
        ("서울 부산 대구 인천 광주 대전", "cp949"),
    ],
)
def test_repeated_words_among_numbers(names, encoding):
    table = saved(names.split(), encoding)
    assert (cells(table, "city"), table.doubts) == (names.split() * 5, ())


@pytest.mark.parametrize("names", ["Größe Umeå Logroño", "°C Orléans Größe Forlì", "Łódź Kraków Poznań"])
def test_latin_letters_never_become_another_script_without_a_doubt(names):
    table = saved(names.split(), "cp1250" if "Ł" in names else "cp1252")
    assert table.detected.encoding == "cp1252" or table.doubts
