import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from sklearn.base import clone

from rplib import InputError, models
from rplib.corpora.simulated import Simulation
from rplib.models import saving
from rplib.models.encoders import FrozenEncoder
from rplib.models.profiler import Profiler
from rplib.models.trainer import checkpoints, hardware, training
from rplib.models.trainer.network import Network

TABLE = Simulation(recipient_signal=1, conversations=20).table()
TEXTS, LABELS = TABLE["text"], TABLE["recipient_gender"]


def interrupt_at(monkeypatch, step, error=KeyboardInterrupt):
    passes, calls = Network.passes, []

    def counted(self, *arguments):
        calls.append(None)
        if len(calls) == step:
            raise error
        return passes(self, *arguments)

    monkeypatch.setattr(Network, "passes", counted)
    return calls


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_broken_training_resumes_to_the_very_same_model(tmp_path, monkeypatch, precision):
    monkeypatch.setenv("RPLIB_PRECISION", precision)
    monkeypatch.setenv("RPLIB_CHECKPOINT_SECONDS", "0")
    unbroken = models.build("tiny", epochs=2).fit(TEXTS, LABELS)
    model = models.build("tiny", folder=tmp_path, epochs=2)
    calls = interrupt_at(monkeypatch, 14)
    with pytest.raises(KeyboardInterrupt):
        model.fit(TEXTS, LABELS)
    resumed = clone(model).fit(TEXTS, LABELS)
    reloaded = clone(model).fit(TEXTS, LABELS)
    assert len(calls) == 20 + 1
    for each in resumed, reloaded:
        np.testing.assert_array_equal(each.predict_proba(TEXTS), unbroken.predict_proba(TEXTS))
        assert each.report_["curve"] == unbroken.report_["curve"]


def test_a_checkpoint_is_not_reused_for_other_labels_or_another_seed(tmp_path):
    def fitted(labels, seed):
        return (
            models.build("tiny", seed, tmp_path, epochs=1).fit(TEXTS, labels).predict_proba(TEXTS)
        )

    first = fitted(LABELS, 0)
    assert not np.array_equal(first, fitted(LABELS[::-1], 0))
    assert not np.array_equal(first, fitted(LABELS, 1))


def test_training_leaves_the_callers_random_state_alone():
    state = torch.get_rng_state()
    models.build("tiny", epochs=1).fit(TEXTS, LABELS)
    assert torch.equal(state, torch.get_rng_state())


def test_validation_messages_are_scored_but_not_learnt_from():
    def fitted(labels):
        return models.build("tiny", epochs=1).fit(TEXTS, LABELS, validation=(TEXTS + " x", labels))

    true, flipped = fitted(LABELS), fitted(LABELS.map({"female": "male", "male": "female"}))
    np.testing.assert_array_equal(true.predict_proba(TEXTS), flipped.predict_proba(TEXTS))
    scores = [m.report_["curve"][-1]["validation_balanced_accuracy"] for m in (true, flipped)]
    assert sum(scores) == pytest.approx(1)


@pytest.mark.parametrize("bucket", [True, False])
def test_an_epoch_has_each_message_once(bucket):
    lengths = np.random.default_rng(0).integers(1, 50, 1003)
    batches = training.batches(lengths, 16, bucket, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(1003))
    padded = sum(lengths[batch].max() * len(batch) for batch in batches) / lengths.sum()
    assert (padded < 1.05) == bucket


@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), MemoryError()])
def test_running_out_of_memory_names_the_setting(monkeypatch, error):
    interrupt_at(monkeypatch, 2, error)
    with pytest.raises(InputError, match="Lower RPLIB_PASS_TOKENS"):
        models.build("tiny").fit(TEXTS, LABELS)


def test_the_cpu_allocators_own_error_is_recognised():
    with pytest.raises(InputError, match="Out of memory"), hardware.explained_memory_errors():
        torch.empty(2**58)


@pytest.mark.parametrize(
    ("capability", "dtype"), [((7, 5), torch.float16), ((8, 0), torch.bfloat16)]
)
def test_a_gpus_precision_follows_its_capability(monkeypatch, capability, dtype):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    assert hardware.precision() == dtype


def test_each_text_is_embedded_once(tmp_path, monkeypatch):
    encoder = FrozenEncoder("tiny", folder=tmp_path).fit([])
    encoder.report_["revision"] = "abc"
    expected = FrozenEncoder("tiny").fit_transform(["b a", "c", "a"])
    encoder.transform(["a", "b a"])
    seen, tokenise = [], encoder.tokenise_
    encoder.tokenise_ = lambda texts: seen.extend(texts) or tokenise(texts)
    np.testing.assert_allclose(encoder.transform(["b a", "c", "a"]), expected, atol=0.02)
    encoder.transform(["c"])
    assert seen == ["c"]


@pytest.mark.parametrize("variant", ["", ":probe"])
def test_any_architecture_in_a_folder_learns(tmp_path, variant):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "amber", "olive", "indigo", "violet"]
    transformers.BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained(tmp_path)
    config = transformers.DistilBertConfig(
        vocab_size=len(words),
        max_position_embeddings=32,
        dim=16,
        n_layers=1,
        n_heads=2,
        hidden_dim=16,
    )
    torch.manual_seed(0)
    transformers.DistilBertModel(config).save_pretrained(tmp_path)
    settings = {"C": 10} if variant else {"learning_rate": 0.01, "epochs": 6}
    model = models.build(f"{tmp_path}{variant}", **settings).fit(TEXTS[:120], LABELS[:120])
    assert model.score(TEXTS[120:], LABELS[120:]) > 0.9
    assert len(model.predict(["amber " * 5000, ""])) == 2


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("minlm", {}, "Did you mean 'minilm'"),
        ("bert:frozen", {}, "Unknown model"),
        ("", {}, "Unknown model"),
        ("bert", {"epoch": 2}, "Did you mean 'epochs'"),
        ("bert", {"epochs": 1.5}, "positive int"),
        ("tfidf", {"C": -1}, "positive float"),
    ],
)
def test_mistaken_models_are_named(model, settings, message):
    with pytest.raises(InputError, match=message):
        models.recipe(model, settings)


@pytest.mark.parametrize(
    "config",
    [
        transformers.T5Config(vocab_size=9, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2),
        transformers.XLNetConfig(vocab_size=9, d_model=8, n_layer=1, n_head=2, d_inner=8),
    ],
    ids=["t5", "xlnet"],
)
def test_a_model_that_is_no_plain_encoder_is_refused(tmp_path, config):
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    transformers.BertTokenizer(vocab={"[UNK]": 0, "[PAD]": 1}).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="cannot serve as an encoder"):
        FrozenEncoder(str(tmp_path)).fit([])


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_only_the_top_layers_move_and_their_training_resumes(tmp_path, monkeypatch, precision):
    monkeypatch.setenv("RPLIB_PRECISION", precision)
    model = models.build("tiny:top", folder=tmp_path, top_layers=1).fit(TEXTS, LABELS)
    start = checkpoints.load("tiny", 512).encoder.state_dict()
    moved = {
        name.partition(".attention")[0].partition(".inter")[0].partition(".output")[0]
        for name, weight in model.network_.encoder.state_dict().items()
        if not torch.equal(weight.cpu(), start[name].to(weight.dtype))
    }
    assert moved == {"encoder.layer.1"}
    again = clone(model).fit(TEXTS, LABELS)
    np.testing.assert_array_equal(again.predict_proba(TEXTS), model.predict_proba(TEXTS))


def test_one_fine_tuning_learns_several_numbers_beside_a_class_and_is_saved(tmp_path):
    texts = ["old tall sir", "old short madam", "young tall madam", "young short sir"] * 10
    known = {
        "title": pd.Series([text.split()[2] for text in texts]),
        "age": pd.Series([70.0, 70.0, 20.0, 20.0] * 10),
        "height": pd.Series([np.nan] * 4 + [190.0, 150.0] * 18),
    }
    saving.save(Profiler("tiny", epochs=30).fit(texts, known), tmp_path / "model")
    answers = saving.load(tmp_path / "model").profile(texts[:4])
    assert answers["title"].idxmax(axis=1).tolist() == known["title"][:4].tolist()
    assert answers["age"].tolist() == pytest.approx([70, 70, 20, 20], abs=5)
    assert answers["height"].tolist() == pytest.approx([190, 150, 190, 150], abs=5)
