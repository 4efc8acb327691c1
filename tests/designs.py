"""Small tables in which a score can mislead. Each takes a seed, and the rate of a true cue."""

import numpy as np
import pandas as pd

GENDERS = np.array(["female", "male"])
ZIPF = 1 / np.arange(1, 301) / (1 / np.arange(1, 301)).sum()


def table(rng, author, recipient, gender, signal, *marks):
    """Write twelve common words, any marks, and at the rate `signal` a cue to the recipient."""
    words = np.char.add("w", rng.choice(300, (len(author), 12), p=ZIPF).astype(str))
    cue = np.where(
        rng.random(len(author)) < signal, np.take(["madam", "sir"], gender[recipient]), ""
    )
    return pd.DataFrame(
        {
            "text": [" ".join(row).strip() for row in np.column_stack([words, *marks, cue])],
            "author": np.char.add("p", author.astype(str)),
            "recipient": np.char.add("p", recipient.astype(str)),
            "author_gender": GENDERS[gender[author]],
            "recipient_gender": GENDERS[gender[recipient]],
        }
    )


def marked(name, values):
    return np.char.add(name, np.asarray(values).astype(str))


def homophily(seed, signal=0.0, alike=0.85, people=40, size=400):
    """Authors give their own gender away, and write to their own at the rate `alike`."""
    rng, gender = np.random.default_rng(seed), np.arange(people) % 2
    recipient = rng.integers(people, size=size)
    step = 2 * rng.integers(1, people // 2, size) + (rng.random(size) >= alike)
    author = (recipient + step) % people
    return table(rng, author, recipient, gender, signal, marked("iam", gender[author]))


def same_class(seed, signal=0.0):
    return homophily(seed, signal, alike=1)


def nearly_same_class(seed, signal=0.0):
    return homophily(seed, signal, alike=0.95)


def no_author(seed, signal=0.0):
    return same_class(seed, signal).drop(columns=["author", "author_gender"])


def author_ids_only(seed, signal=0.0):
    return homophily(seed, signal, alike=0.7).drop(columns="author_gender")


def copied(seed, signal=0.0, edit=lambda text: text):
    first = homophily(seed, signal, alike=0.5)
    first["text"] += " hi" + first["recipient"]
    second = first.assign(
        text=edit(first["text"]), **{n: "x" + first[n] for n in ("author", "recipient")}
    )
    return pd.concat([first, second]).sample(frac=1, random_state=seed, ignore_index=True)


def forwarded(seed, signal=0.0):
    return copied(
        seed, signal, lambda text: "Fwd: " + text.str.upper().str.replace(" ", " also ", n=1)
    )


def six_staff(seed, signal=0.0, attribute=False):
    """Each sender signs, and has customers who lean one way."""
    rng = np.random.default_rng(seed)
    staff = rng.integers(6, size=200)
    gender = np.append(
        rng.random(200) < rng.permutation(np.linspace(0.15, 0.85, 6))[staff], [0, 1] * 3
    )
    recipient = np.repeat(np.arange(200), 2)
    rows = table(
        rng,
        200 + staff[recipient],
        recipient,
        gender,
        signal,
        marked("regards staff", staff[recipient]),
    )
    return rows if attribute else rows.drop(columns="author_gender")


def six_staff_with_genders(seed, signal=0.0):
    return six_staff(seed, signal, attribute=True)


def one_author(seed, signal=0.0):
    rng = np.random.default_rng(seed)
    return table(rng, np.full(400, 40), rng.integers(40, size=400), np.arange(41) % 2, signal)


def mailbox(seed, signal=0.0):
    rng, gender = np.random.default_rng(seed), np.arange(41) % 2
    others, sent = rng.integers(40, size=400), np.arange(400) < 200
    author, recipient = np.where(sent, 40, others), np.where(sent, others, 40)
    return table(rng, author, recipient, gender, signal, marked("iam", gender[author]))


def two_favourites(seed, signal=0.0):
    """Two of thirty women get half the letters to women, and theirs have no cue."""
    rng, gender = np.random.default_rng(seed), (np.arange(151) >= 30).astype(int)
    recipient = np.append(np.repeat(np.arange(150), 4), rng.integers(2, size=120))
    rate = np.where(recipient < 2, 0, signal)
    return table(rng, np.full(720, 150), recipient, gender, rate, marked("dear", recipient))


def topics(seed, signal=0.0):
    """The text shows its topic, and each topic is mostly raised with one gender."""
    rows, rng = (
        homophily(seed, signal, alike=0.5, people=60, size=600),
        np.random.default_rng([seed, 1]),
    )
    topic = 2 * rng.integers(3, size=600) + (
        (rows["recipient_gender"] == "male") ^ (rng.random(600) < 0.2)
    )
    return rows.assign(topic=topic, text=rows["text"] + " about" + topic.astype(str))


def authors_only(seed, signal=0.0):
    rows = one_author(seed, signal)
    return rows[["text"]].assign(author=rows["recipient"], author_gender=rows["recipient_gender"])


def ages(seed, signal=0.0):
    """A number. Authors show their own, and write to people of about their age."""
    rng = np.random.default_rng(seed)
    age, recipient = np.sort(rng.uniform(20, 70, 60)).round(1), rng.integers(60, size=600)
    author = np.abs(
        59 - np.abs(59 - recipient - rng.choice([-1, 1], 600) * rng.integers(1, 25, 600))
    )
    cue = np.where(rng.random(600) < signal, marked("you", age[recipient] // 10), "")
    rows = table(
        rng, author, recipient, np.zeros(60, int), 0, marked("iam", age[author] // 10), cue
    )
    return rows[["text", "author", "recipient"]].assign(
        author_age=age[author], recipient_age=age[recipient]
    )


#: Where a true cue can be told from everything else, and where it cannot.
DECIDABLE = [
    homophily,
    nearly_same_class,
    author_ids_only,
    copied,
    forwarded,
    six_staff,
    six_staff_with_genders,
    one_author,
    mailbox,
    two_favourites,
    topics,
    authors_only,
    ages,
]
UNDECIDABLE = [same_class, no_author]
