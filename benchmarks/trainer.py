"""The rival: ``transformers.Trainer``, with its defaults or with the best flags we found."""

import tempfile
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from transformers import Trainer

from rplib.models.trainer import hardware


def stock_trainer(
    checkpoint: str,
    rows: Sequence[dict[str, Any]],
    tuned: bool,
    compiled: bool = False,
    **flags: Any,
) -> Trainer:
    """Set up the paper's recipe for rows of ``input_ids`` and ``label``, with dynamic padding."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    on_cpu, loading = not torch.cuda.is_available(), {}
    if tuned:
        best = {
            "train_sampling_strategy": "group_by_length",
            "optim": "adamw_torch_fused",
            "bf16": hardware.precision() == torch.bfloat16,
            "fp16": hardware.precision() == torch.float16,
            "max_grad_norm": 0.0,
            "logging_nan_inf_filter": False,
            "torch_compile": compiled,
        }
        flags = best | flags
        # With dropout, the fused attention falls back to float32 on a CPU.
        loading = {"attn_implementation": "eager"} if on_cpu else {}
    transformers.set_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        checkpoint,
        num_labels=2,
        problem_type="single_label_classification",
        ignore_mismatched_sizes=True,
        dtype=torch.float32,
        **loading,
    )
    arguments = transformers.TrainingArguments(
        tempfile.gettempdir(),
        per_device_train_batch_size=16,
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
        use_cpu=on_cpu,
        **{"learning_rate": 2e-5} | flags,
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint)
    trainer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
    trainer.remove_callback(transformers.PrinterCallback)
    return trainer
