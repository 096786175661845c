import datetime
import io
import logging
import zipfile

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from cca_embed.reading.tables import Row, read_rows
from cca_embed.runtime.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::cca_embed.runtime.errors.InputWarning")

OPEN = "urn:oasis:names:tc:opendocument:xmlns"


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def open_document(kind, body):
    spaces = " ".join(f'xmlns:{n}="{OPEN}:{n}:1.0"' for n in ("office", "text", "table", "draw"))
    content = (
        f"<office:document-content {spaces}><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )


def test_a_survey_with_a_title_gaps_and_other_sheets(documents, caplog):
    header = [None, "Day", "Age", "Score", "Paid", "Text "]
    book = workbook(
        Notes=[["Collected by phone"], ["Do not share"]],
        Spring=[
            ["Survey of 2021"],
            [],
            header,
            [None, datetime.datetime(2021, 3, 1), 34, 2.5, True, "Too slow.\nToo dear."],
            [],
            [None, None, 51, None, False, 42],
        ],
        Empty=[],
        Autumn=[["text"], ["Fine"]],
        Old=[["text"], ["Hidden"]],
    )
    book["Old"].sheet_state = "hidden"
    first = {"sheet": "Spring", "Day": "2021-03-01", "Age": "34", "Score": "2.5", "Paid": "True"}
    with caplog.at_level(logging.INFO):
        assert documents("survey.xlsx", saved(book)) == [
            (["Too slow.", "Too dear."], first),
            (["42"], first | {"Day": "", "Age": "51", "Score": "", "Paid": "False"}),
            (["Fine"], {"sheet": "Autumn"}),
        ]
    assert "'Notes'" in caplog.text


def test_a_sheet_without_the_column_lists_its_own(read):
    content = saved(workbook(Notes=[["Draft"]], Data=[["id", "answer"], [1, "yes"], [2, "no"]]))
    with pytest.raises(InputError, match=r"`text_field`.*'id', 'answer'"):
        read(content, "a.xlsx")
    assert read(content, "a.xlsx", text_field="answer") == ["yes", "no"]


def test_a_far_cell_is_refused_before_the_sheet_is_built(read):
    book = workbook(Data=[["text"], ["words"]])
    book["Data"]["XFD1048576"].number_format = "0.00"
    assert read(saved(book)) == ["words"]
    book["Data"]["XFD1048576"] = "stray"
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        read(saved(book))


def ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows
    )
    return open_document("spreadsheet", f'<table:table table:name="S">{body}</table:table>')


def test_an_open_document_spreadsheet(documents):
    content = ods([["year", "text"], [1990, "words"]])
    assert documents("a.ods", content) == [(["words"], {"sheet": "S", "year": "1990"})]


def test_a_far_cell_of_an_open_document_is_refused(read):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    body = (
        f'<table:table table:name="S"><table:table-row>{cell}</table:table-row>'
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/>'
        "</table:table-row><table:table-row>"
        f'<table:table-cell table:number-columns-repeated="16000"/>{cell}'
        "</table:table-row></table:table>"
    )
    with pytest.raises(InputError, match=r"past the limit.*stray cells"):
        read(open_document("spreadsheet", body))


def test_the_table_reader_takes_a_spreadsheet(tmp_path):
    workbook(S=[["a", "b", None], [], [" tiger", 7.35]]).save(tmp_path / "pairs")
    assert list(read_rows(tmp_path / "pairs")) == [
        Row(1, ["a", "b"], ""),
        Row(3, ["tiger", "7.35"], ""),
    ]


def test_a_word_file_as_it_reads_with_its_changes_accepted(documents):
    document = docx.Document()
    document.core_properties.author, document.core_properties.title = "The desk", "Interview"
    document.core_properties.created = datetime.datetime(2021, 3, 1, 9)
    document.sections[0].header.paragraphs[0].text = "Running head"
    document.add_heading("Opening")
    paragraph = document.add_paragraph("Q:\tun")
    paragraph.add_run("broken").bold = True
    paragraph.add_run("\nline ")
    for change in ["<w:del {}><w:r><w:delText>old</w:delText></w:r></w:del>",
                   "<w:ins {}><w:r><w:t>new</w:t></w:r></w:ins>"]:  # fmt: skip
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    document.add_paragraph()
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "left", "right"
    fields = {"title": "Interview", "author": "The desk", "date": "2021-03-01T09:00:00Z"}
    assert documents("a.docx", saved(document)) == [
        (["Opening", "Q: unbroken line new", "left", "right"], fields)
    ]


def test_an_open_document_text(read):
    body = (
        "<text:h>Opening</text:h><text:p>un<text:span>broken</text:span><text:s/>line"
        "<office:annotation><text:p>a comment</text:p></office:annotation> ends</text:p>"
    )
    assert read(open_document("text", body)) == ["opening", "unbroken line ends"]


def test_an_e_book_is_its_chapters(documents):
    files = {
        "mimetype": "application/epub+zip",
        "OEBPS/content.opf": '<?xml version="1.0"?><package>Metadata</package>',
        "OEBPS/1.xhtml": '<?xml version="1.0"?><html><head><title/></head><p>Words</p></html>',
    }
    [(lines, fields)] = documents("a.epub", zipped(files), places=True)
    assert (lines, fields["file"]) == (["Words"], "a.epub")


def test_an_e_book_follows_its_spine(documents):
    package = (
        "<package xmlns='http://www.idpf.org/2007/opf'><manifest><item id='a' href='a%201.xml'/>"
        "<item id='b' href='../b.xhtml'/><item id='n' href='nav.xhtml'/></manifest>"
        "<spine><itemref idref='b'/><itemref idref='a'/></spine></package>"
    )
    files = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": "<container><rootfile full-path='O/book.opf'/></container>",
        "O/book.opf": package,
        "O/a 1.xml": "<html><p>Second</p></html>",
        "O/nav.xhtml": "<html><p>Contents</p></html>",
        "b.xhtml": "<html><p><ruby>First<rt>reading</rt></ruby></p></html>",
    }
    assert documents("a.epub", zipped(files)) == [(["First"], {}), (["Second"], {})]


def test_a_box_in_an_open_document(documents):
    body = (
        "<text:p>Before<draw:frame><draw:text-box><text:p>Boxed</text:p></draw:text-box>"
        "<draw:title>Alt</draw:title><draw:desc>text</draw:desc></draw:frame>after</text:p>"
    )
    assert documents("a.odt", open_document("text", body)) == [(["Before", "Boxed", "after"], {})]


def test_boxes_and_hidden_text_in_word(documents):
    document = docx.Document()
    document.styles.add_style("Aside", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph = document.add_paragraph()
    box = "<w:r {}><w:pict><w:txbxContent><w:p><w:r><w:t>Report</w:t></w:r></w:p></w:txbxContent>"
    paragraph._p.append(parse_xml(box.format(nsdecls("w")) + "</w:pict></w:r>"))
    paragraph.add_run("Sales ").font.hidden = False
    paragraph.add_run("secret ").font.hidden = True
    paragraph.add_run("styled ", "Aside")
    paragraph.add_run("rose")
    assert documents("a.docx", saved(document))[0][0] == ["Report", "Sales rose"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.dotx", b"document.main+xml", b"template.main+xml"),
        (
            "a.docm",
            b"openxmlformats-officedocument.wordprocessingml.document.main",
            b"ms-word.main",
        ),
        (
            "strict.docx",
            b"schemas.openxmlformats.org/wordprocessingml/2006",
            b"purl.oclc.org/ooxml",
        ),
    ],
)
def test_the_other_kinds_of_word_file(documents, name, old, new):
    document = docx.Document()
    document.add_paragraph("Words")
    with zipfile.ZipFile(io.BytesIO(saved(document))) as archive:
        files = {path: archive.read(path) for path in archive.namelist()}
    changed = {path: content.replace(old, new) for path, content in files.items()}
    assert changed != files
    assert documents(name, zipped(changed))[0][0] == ["Words"]


def test_a_word_file_past_the_limit_is_refused_unparsed(read):
    content = zipped({"[Content_Types].xml": "", "word/document.xml": bytes(64_000_001)})
    with pytest.raises(InputError, match="more than 64 MB"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"[Content_Types].xml": "<", "word/document.xml": "<"}), "Word file .* damaged"),
        (zipped({"[Content_Types].xml": "<", "xl/workbook.xml": "<"}), "spreadsheet .* damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), r"Save it as \.docx"),
    ],
    ids=range(3),
)
def test_broken_and_old_files_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
