"""``cca-embed info`` on a corpus."""

import json

from cca_embed.cli import main

TABLE = "date,party,score,text\n19850115,Whig,1.5,a b\n20060215,NA,unknown,a\n19870115,Whig,3,\n"


def test_info_shows_each_fields_type_values_and_missing_count(tmp_path, capsys):
    (tmp_path / "a.csv").write_text(TABLE)
    assert main(["info", str(tmp_path / "a.csv")]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {
        "documents 3, 1 of them without words",
        "date date 0 3 1985-01-15 to 2006-02-15",
        "party text 1 1 Whig (2)",
        "score number 1 2 1.5 to 3",
        "Read 'date' as yyyymmdd: 19850115 is 1985-01-15.",
        "In 'score', these count as missing: 'unknown'.",
    } <= set(lines)
    assert main(["info", str(tmp_path), "--where", "date<2000", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["kind"], facts["n_documents"], facts["n_tokens"]) == ("corpus", 2, 2)


def test_prose_beside_numbers_is_no_table_of_vectors(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("body,x,y\none two three,0.5,1.5\nfour five six,2.5,3.5\n")
    assert main(["info", str(tmp_path / "a.csv")]) != 0
    assert "--text-field" in capsys.readouterr().err
