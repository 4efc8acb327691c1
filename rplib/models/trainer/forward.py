"""A leaner forward pass over the stock weights of BERT, MPNet and DeBERTa-v3.

It computes what the model's own forward pass does, but works out the last layer only at the
position that is pooled, projects only the relative positions that a batch can reach, and on a CPU
reuses random numbers for dropout. Any other architecture runs its own forward pass.
"""

from functools import cache, lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_POOL = 1 << 23


def is_supported(config: Any) -> bool:
    """Say whether :func:`hidden_states` computes this configuration."""
    if config.model_type == "deberta-v2":
        return bool(
            getattr(config, "relative_attention", False)
            and getattr(config, "share_att_key", False)
            and set(config.pos_att_type or ()) == {"c2p", "p2c"}
            and not getattr(config, "conv_kernel_size", 0)
        )
    return config.model_type in ("bert", "mpnet") and not getattr(config, "is_decoder", False)


def hidden_states(encoder: Any, words: Tensor, mask: Tensor, first_only: bool) -> Tensor:
    """Run the encoder on word vectors. ``mask`` is true at real tokens, and padding comes last."""
    config, stack = encoder.config, encoder.encoder
    heads, length = config.num_attention_heads, mask.shape[1]
    hidden_rate = config.hidden_dropout_prob if encoder.training else 0.0
    attention_rate = config.attention_probs_dropout_prob if encoder.training else 0.0

    x = encoder.embeddings(inputs_embeds=words)
    bias = torch.zeros_like(mask, dtype=x.dtype).masked_fill(~mask, -1e4)[:, None, None]
    if config.model_type == "mpnet":
        # In some releases, its own compute_position_bias copies from the host, which no graph can.
        places = torch.arange(length, device=x.device)
        buckets = stack.relative_position_bucket(places - places[:, None])
        bias = bias + stack.relative_attention_bias(buckets).permute(2, 0, 1).contiguous()
    if disentangled := config.model_type == "deberta-v2":
        positions, offsets = _reachable_positions(stack, x, config.max_position_embeddings)
    dtype = stack.layer[0].intermediate.dense.weight.dtype
    x, bias = x.to(dtype), bias.to(dtype)

    def split(states: Tensor) -> Tensor:
        return states.unflatten(-1, (heads, -1)).transpose(-2, -3)

    for layer in stack.layer:
        query, key, value, output, norm = _attention_modules(layer, config.model_type)
        rows = 1 if first_only and layer is stack.layer[-1] else length
        q, k, v = split(query(x[:, :rows])), split(key(x)), split(value(x))
        scale = (q.shape[-1] * (3 if disentangled else 1)) ** -0.5
        extra = bias[:, :, :rows]
        if disentangled:
            relative = dropout(positions, hidden_rate).to(dtype)
            index = offsets[:rows].expand(len(x), heads, -1, -1)
            to_position = (q @ split(key(relative) * scale).mT).gather(-1, index)
            from_position = (split(query(relative) * scale) @ k.mT).gather(-2, index)
            extra = extra + to_position + from_position
        context = _attend(q, k, v, extra, scale, attention_rate).transpose(1, 2).flatten(2)
        x = norm(x[:, :rows] + dropout(output(context), hidden_rate))
        fed = layer.output.dense(layer.intermediate(x))
        x = layer.output.LayerNorm(x + dropout(fed, hidden_rate))
    return x


def dropout(x: Tensor, rate: float) -> Tensor:
    """Drop units at random. On a CPU the mask is a random window of a pool that is drawn once."""
    if not rate or x.is_cuda or 2 * x.numel() > _POOL:
        return functional.dropout(x, rate, training=rate > 0)
    start = int(torch.randint(_POOL - x.numel(), ()))
    return x * _mask_pool(rate, x.dtype)[start : start + x.numel()].view(x.shape)


@lru_cache(maxsize=4)
def _mask_pool(rate: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(_POOL, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)


def _attend(q: Tensor, k: Tensor, v: Tensor, bias: Tensor, scale: float, rate: float) -> Tensor:
    # The fused CPU kernel has no dropout, and its fallback works in float32.
    if q.is_cuda or not rate:
        return functional.scaled_dot_product_attention(q, k, v, bias.to(q.dtype), rate, scale=scale)
    return dropout(((q * scale) @ k.mT).add_(bias).softmax(-1), rate) @ v


def _attention_modules(layer: Any, model_type: str) -> tuple[nn.Module, ...]:
    block = layer.attention
    if model_type == "mpnet":
        return block.attn.q, block.attn.k, block.attn.v, block.attn.o, block.LayerNorm
    suffix = "_proj" if model_type == "deberta-v2" else ""
    projections = (getattr(block.self, name + suffix) for name in ("query", "key", "value"))
    return *projections, block.output.dense, block.output.LayerNorm


def _reachable_positions(stack: Any, x: Tensor, longest: int) -> tuple[Tensor, Tensor]:
    """Return DeBERTa's embeddings of the distances in a batch, and each pair's row among them."""
    table = stack.get_rel_embedding()
    buckets = (stack.position_buckets, stack.max_relative_positions)
    on_host, on_device = _distance_rows(longest, buckets, len(table), x.device)
    low, high = int(on_host[longest - x.shape[1]]), int(on_host[longest + x.shape[1] - 2])
    places = torch.arange(x.shape[1], device=x.device)
    return table[low : high + 1], on_device[places[:, None] - places + longest - 1] - low


@cache
def _distance_rows(
    longest: int, buckets: tuple[int, int], size: int, device: torch.device
) -> tuple[Tensor, Tensor]:
    """Return the row of each distance from ``1 - longest`` up, so that no step needs a copy."""
    from transformers.models.deberta_v2.modeling_deberta_v2 import build_relative_position

    ahead = build_relative_position(torch.empty(longest, 1), torch.empty(1, 1), *buckets).flatten()
    rows = (torch.cat([-ahead[1:].flip(0), ahead]) + size // 2).clamp(0, size - 1)
    return rows, rows.to(device)
