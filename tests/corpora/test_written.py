"""The four corpora of written messages, on files made for these tests in their makers' layouts."""

import json
from zipfile import ZipFile

import pytest

import rplib
from rplib import corpora
from rplib.corpora.catalogue import CORPORA

TEI = 'xmlns="http://www.tei-c.org/ns/1.0"'


def letter(senders, recipients, year=1860, body="<p>The seeds came.</p>"):
    def action(kind, keys, extra=""):
        names = "".join(f'<persName key="../nameregs/nameregs_{n}.xml"/>' for n in keys)
        return f'<correspAction type="{kind}">{names}{extra}</correspAction>'

    date = f'<date notBefore="{year}-01-01" notAfter="{year}-12-31"/>'
    return (
        f"<TEI {TEI}>{action('sent', senders, date)}{action('received', recipients)}"
        '<div type="letter"><div type="text"><opener><salute>Dear Madam</salute></opener>'
        f'<div type="transcription">{body}</div></div></div>'
        '<div type="enclosure"><div type="transcription">A cutting.</div></div></TEI>'
    )


def entry(sex, dates):
    return (
        f'<person {TEI}><note type="dates"><date>{dates}</date></note><sex value="{sex}"/></person>'
    )


def dialogue(first, second, time, *texts):
    turns = [
        {"interlocutor_id": (first, second)[n % 2], "text": text, "timestamp": time}
        for n, text in enumerate(texts)
    ]
    return json.dumps({"dialogue_id": 1, "interlocutors": [first, second], "utterances": turns})


def speaker(name, gender, age):
    traits = "Openness Conscientiousness Extraversion Agreeableness Neuroticism".split()
    facts = {"gender": gender, "age": age, "education": "Other", "employment_status": "None"}
    scores = {f"BigFive_{trait}": n + 1.5 for n, trait in enumerate(traits)}
    return {"interlocutor_id": name, "personality": scores, "demographic_information": facts}


def negotiation(number, ages, *texts):
    traits = "extraversion agreeableness conscientiousness emotional-stability".split()
    personality = {"svo": "x", "big-five": dict.fromkeys([*traits, "openness-to-experiences"], 4.5)}
    facts = {"gender": "female", "ethnicity": "withheld", "education": "school"}
    seats = {
        f"seat_{n}": {"demographics": facts | {"age": age}, "personality": personality}
        for n, age in enumerate(ages)
    }
    turns = [{"text": text, "id": f"seat_{n % 2}", "task_data": {}} for n, text in enumerate(texts)]
    turns.append({"text": "Submit-Deal", "id": "seat_0", "task_data": {"Food": "1"}})
    return json.dumps([{"dialogue_id": number, "participant_info": seats, "chat_logs": turns}])


FILES = {
    "darwin": {
        "xml/letters/L1.xml": letter(
            [1], [2], 1850, "<p>On the 1<hi>st</hi>,<note>Or 2nd.</note> snow.</p><p>Yours | C</p>"
        ),
        "xml/letters/L2.xml": letter([1], [2], 1872),
        "xml/letters/L3.xml": letter([1], [3]),
        "xml/letters/L4.xml": letter([2], [1]),
        "xml/letters/L5.xml": letter([1, 2], [3]),
        "xml/letters/L6.xml": letter([1], [2, 3]),
        "xml/letters/L7.xml": letter([1], [4]),
        "xml/nameregs/nameregs_1.xml": entry("M", "1809-82"),
        "xml/nameregs/nameregs_2.xml": entry("F", "1820/1-99"),
        "xml/nameregs/nameregs_3.xml": entry("U", "fl. 1850s"),
        "xml/nameregs/nameregs_4.xml": f"<org {TEI}/>",
    },
    "realpersonachat": {
        "real_persona_chat/dialogues/00001.json": dialogue("AA", "BB", "NaT", "また"),
        "real_persona_chat/dialogues/00002.json": dialogue("BB", "AA", "2022-09", "雨です"),
        "real_persona_chat/dialogues/00003.json": dialogue("AA", "BB", "2022-08", "<BB>さん", "は"),
        "real_persona_chat/interlocutors.json": json.dumps(
            {"AA": speaker("AA", "Female", "-19"), "BB": speaker("BB", "Male", "40-49")}
        ),
    },
    "persuasion": {
        "data/FullData/full_dialog.csv": (
            ",Unit,Turn,B4,B2\n0,Any pets?,0,0,d1\n1,None,0,1,d1\n2,Hello again,0,0,d2\n"
        ),
        "data/FullData/full_info.csv": (
            "B2,B3,B4,extrovert.x,agreeable.x,conscientious.x,neurotic.x,open.x,age.x,sex.x,"
            "race.x,edu.x\n"
            "d1,u1,0,1,2,3,1.6,5,40,Male,withheld,Postgraduate\n"
            "d1,u2,1,1,2,3,4,5,3,Female,withheld,Postgraduate\n"
            "d2,u3,0,,,,,,,,,\n"
            "d2,u1,1,1,2,3,1.6,5,40,Male,withheld,Postgraduate\n"
        ),
    },
    "casino": {
        "data/split/casino_train.json": negotiation(2, [50, 61], "Wood?"),
        "data/split/casino_valid.json": negotiation(0, [25, 50], "Water?", "No."),
        "data/split/casino_test.json": "[]",
    },
}


@pytest.fixture
def loaded(tmp_path):
    def load(name, top="", extra=()):
        files = FILES[name.removesuffix("-short")] | dict.fromkeys(extra, "{}")
        with ZipFile(tmp_path / "data" / CORPORA[name].source.name, "w") as archive:
            for path in sorted(files, reverse=bool(top)):
                archive.writestr(top + path, files[path])
        return corpora.load(name)

    return load


def rows(table, *columns):
    return table[list(columns)].fillna("?").to_numpy().tolist()


def test_darwin_keeps_his_own_words_to_one_person(loaded):
    assert rows(loaded("darwin"), "text", "recipient", "recipient_gender", "recipient_age") == [
        ["On the 1st, snow. Yours C", "nameregs_2", "female", "40 and over"],
        ["The seeds came.", "nameregs_2", "female", "40 and over"],
        ["The seeds came.", "nameregs_3", "?", "?"],
    ]


def test_realpersonachat_is_in_order_of_time_and_has_no_id_in_its_text(loaded):
    table = loaded("realpersonachat")
    assert rows(table, "text", "recipient", "conversation", "author_age", "author_gender") == [
        ["\uff0a\uff0aさん", "BB", "00003", "under 40", "female"],
        ["は", "AA", "00003", "40 and over", "male"],
        ["雨です", "AA", "00002", "40 and over", "male"],
        ["また", "BB", "00001", "under 40", "female"],
    ]
    assert rows(table[:1], "recipient_open", "recipient_stable") == [["1.50", "2.50"]]
    assert set(loaded("realpersonachat-short")["conversation"]) == {"00003", "00002"}


def test_persuasion_follows_people_from_role_to_role(loaded):
    table = loaded("persuasion")
    assert rows(table, "text", "author", "recipient", "author_age", "author_stable") == [
        ["Any pets?", "u1", "u2", "40 and over", "4.40"],
        ["None", "u2", "u1", "?", "2.00"],
        ["Hello again", "u3", "u1", "?", "?"],
    ]


def test_casino_knows_a_returning_person_by_their_answers(loaded):
    assert rows(loaded("casino"), "text", "author", "recipient", "recipient_age") == [
        ["Water?", "0", "1", "40 and over"],
        ["No.", "1", "0", "under 40"],
        ["Wood?", "1", "2", "40 and over"],
    ]


@pytest.mark.parametrize("name", FILES)
def test_githubs_archive_parses_as_a_partial_copy_does(loaded, name):
    others = ["data/casino.json", "llm_dialogue_system/prompts.json", "xml/repo/repo_1.xml"]
    copy, download = loaded(name), loaded(name, "repository-0123abc/", others)
    assert copy.attrs["digest"] == download.attrs["digest"]
    assert not copy.isin(["withheld"]).any(axis=None)


@pytest.mark.parametrize(
    ("name", "messages", "genders", "digest"),
    [
        ("darwin", 7_707, {"female": 91, "male": 1_055}, "d7638d57346819c4"),
        ("realpersonachat", 408_619, {"female": 141, "male": 90, "other": 2}, "854eff4024f6da38"),
        ("persuasion", 20_932, {"female": 687, "male": 578, "other": 6}, "f305b4f6dca85f11"),
        ("casino", 11_919, {"female": 472, "male": 372, "other": 2}, "bb204b6134e46a29"),
    ],
)
def test_a_real_copy_is_the_makers_commit(real_data, name, messages, genders, digest):
    found = rplib.describe(name)
    assert (found["messages"], found["people"]["recipient_gender"]) == (messages, genders)
    assert found["digest"] == digest
