"""The lean forward pass and the optimiser against the stock model under stock Adam.

Ours runs on a GPU if there is one, and the stock model always on the CPU.
"""

import copy

import numpy as np
import pytest
import torch
import transformers
from torch.nn.functional import cross_entropy

from rplib.models.trainer import forward, hardware, training
from rplib.models.trainer.network import Network
from rplib.models.trainer.replay import Replayed

SIZE = {
    "vocab_size": 60,
    "hidden_size": 16,
    "intermediate_size": 24,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "max_position_embeddings": 128,
    "hidden_dropout_prob": 0.0,
    "attention_probs_dropout_prob": 0.0,
    "initializer_range": 0.3,
}
V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "type_vocab_size": 0,
}
CONFIGS = {
    "bert": transformers.BertConfig(**SIZE),
    "mpnet": transformers.MPNetConfig(**SIZE),
    "deberta-v3": transformers.DebertaV2Config(**SIZE, **V3),
    "deberta-absolute": transformers.DebertaV2Config(**SIZE),
    "roberta": transformers.RobertaConfig(**SIZE),
}
LEAN = {"bert", "mpnet", "deberta-v3"}
RNG = np.random.default_rng(0)
TOKENS = [RNG.integers(4, 40, length).tolist() for length in (3, 70, 9, 9, 21, 1, 40, 5)]
LABELS = np.array([0, 1, 2, 0, 1, 2, 0, 1])
WEIGHTS = np.linspace(0.5, 1.5, 8)


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    monkeypatch.setenv("RPLIB_PRECISION", "float32")
    monkeypatch.setenv("RPLIB_PASS_TOKENS", "150")


def twins(name, classes=3):
    torch.manual_seed(0)
    network = Network(transformers.AutoModel.from_config(CONFIGS[name]), classes)
    return network, copy.deepcopy(network).cpu()


def stock_outputs(network, rows, first):
    tensors = [torch.tensor(TOKENS[row]) for row in rows]
    pad = network.encoder.config.pad_token_id
    ids = torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=pad)
    mask = (ids != pad).long()
    states = network.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
    mean = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
    return network.head(states[:, 0] if first else mean)


@pytest.mark.parametrize("name", CONFIGS)
def test_loss_and_gradients_match_the_stock_model(name):
    ours, stock = twins(name)
    assert ours.own_forward == (name in LEAN)
    y = torch.tensor(LABELS)
    passes = list(ours.passes(TOKENS, np.arange(8)))
    assert len(passes) > 1
    loss = sum(
        cross_entropy(ours(ids, mask).cpu(), y[rows], reduction="sum") for rows, ids, mask in passes
    )
    expected = cross_entropy(stock_outputs(stock, range(8), name in LEAN), y, reduction="sum")
    loss.backward()
    expected.backward()
    torch.testing.assert_close(loss, expected)
    for mine, theirs in zip(ours.parameters(), stock.parameters(), strict=True):
        torch.testing.assert_close(mine.grad, theirs.grad, atol=1e-4, rtol=1e-3, check_device=False)


@pytest.mark.parametrize("name", CONFIGS)
def test_embeddings_are_the_stock_mean_in_the_order_given(name):
    ours, stock = twins(name, classes=0)
    rows = [3, 0, 1, 0, 7]
    expected = stock_outputs(stock.eval(), rows, first=False).detach().numpy()
    np.testing.assert_allclose(ours.outputs([TOKENS[row] for row in rows]), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "precision", "tolerance"),
    [
        *[(name, "float32", 1e-3) for name in CONFIGS],
        ("bert", "bfloat16", 0.15),
        ("deberta-v3", "bfloat16", 0.15),
        ("deberta-v3", "float16", 0.15),
    ],
)
def test_training_matches_plain_adam(name, precision, tolerance, monkeypatch):
    monkeypatch.setenv("RPLIB_PRECISION", precision)
    monkeypatch.setattr("rplib.models.trainer.optimiser._FITS_IN_CACHE", 500)
    # Start below the scale at which float16 overflows and skips steps.
    scaler = torch.amp.GradScaler
    monkeypatch.setattr(torch.amp, "GradScaler", lambda *a, **k: scaler(*a, init_scale=64, **k))
    ours, stock = twins(name)
    before = stock_outputs(stock, range(8), name in LEAN).detach().numpy()
    plan = [np.arange(5), np.arange(5, 8)] * 3
    training.train(ours, TOKENS, LABELS, WEIGHTS, [plan], learning_rate=3e-3)

    adam = torch.optim.Adam(stock.parameters(), 3e-3)
    schedule = transformers.get_linear_schedule_with_warmup(adam, 0, len(plan))
    for rows in plan:
        logits = stock_outputs(stock, rows, name in LEAN)
        losses = cross_entropy(logits, torch.tensor(LABELS[rows]), reduction="none")
        (losses * torch.tensor(WEIGHTS[rows])).mean().backward()
        adam.step()
        schedule.step()
        adam.zero_grad()
    after = stock_outputs(stock, range(8), name in LEAN).detach().numpy()
    assert np.abs(after - before).max() > 0.5
    np.testing.assert_allclose(ours.outputs(TOKENS), after, atol=tolerance)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_replayed_step_runs_once_a_call_with_new_inputs_and_new_dropout():
    calls, total = [], torch.zeros((), device="cuda")

    def step(x):
        calls.append(len(x))
        total.add_(x.sum())
        return forward.dropout(x, 0.5)

    replayed = Replayed(step)
    sizes = [100, 100, 200, 100, 200, 100]
    outputs = [replayed(torch.full([n], i + 1.0).cuda()).cpu() for i, n in enumerate(sizes)]
    assert calls == [100, 100, 200]
    assert total.item() == 100 + 200 + 600 + 400 + 1000 + 600
    assert [each.max().item() for each in outputs] == [2, 4, 6, 8, 10, 12]
    assert not torch.equal(outputs[3] > 0, outputs[5] > 0)


def test_pooled_dropout_has_the_rate_and_independence_of_fresh_dropout():
    torch.manual_seed(0)
    masks = torch.stack([forward.dropout(torch.ones(400, 50), 0.1).flatten() for _ in range(50)])
    assert masks.unique().tolist() == pytest.approx([0, 1 / 0.9])
    assert (masks == 0).float().mean().item() == pytest.approx(0.1, abs=0.002)
    assert (torch.corrcoef(masks) - torch.eye(50)).abs().max() < 0.04


@pytest.mark.parametrize("name", sorted(LEAN))
@pytest.mark.parametrize("rate", ["hidden_dropout_prob", "attention_probs_dropout_prob"])
def test_dropout_perturbs_outputs_as_much_as_the_stock_models(name, rate):
    config = copy.deepcopy(CONFIGS[name])
    setattr(config, rate, 0.2)
    torch.manual_seed(0)
    network = Network(transformers.AutoModel.from_config(config), 3).train()
    ids = torch.tensor([TOKENS[2]] * 8)
    with torch.no_grad():
        there = ids.to(hardware.device())
        ours = torch.cat([network(there, there > 0) for _ in range(150)]).cpu()
        network.cpu()
        stock = torch.cat([stock_outputs(network, [2] * 8, first=True) for _ in range(150)])
    torch.testing.assert_close(ours.mean(0), stock.mean(0), atol=0.06, rtol=0)
    torch.testing.assert_close(ours.std(0), stock.std(0), atol=0, rtol=0.15)
