"""The only module that touches TRL and PEFT. It is imported when training starts."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import huggingface_hub.constants
import torch
import transformers
from datasets import Dataset
from jinja2 import TemplateError
from peft import LoraConfig, PeftModel
from trl import GRPOConfig, GRPOTrainer

from delvegraph.errors import UsageError
from delvegraph.tools import Brake

from .records import Recipe
from .scenario import Scenario

huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # TRL would report each training to the hub
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

SAVE_EVERY = 5
_BATCH = 8
_TEMPLATE = {"enable_thinking": False}
_DESCRIPTIONS = (
    "config.json",
    "tokenizer.json",
    "tokenizer.model",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
)


def device() -> str:
    found = torch.accelerator.current_accelerator(check_available=True)
    return str(found.type) if found else "cpu"


def _half() -> bool:
    """Whether bfloat16 is native here. Emulated, it is slower than float32."""
    if device() == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device() == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _loaded(loader: Any, base: str, **options: Any) -> Any:
    try:
        return loader.from_pretrained(base, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise UsageError(
            f"The model '{base}' cannot be loaded: {cause}. Give --base a chat model's name on the Hugging Face hub,"
            " or its folder; an Ollama name or a GGUF file will not do."
        ) from error


def tokenizer_of(base: str) -> Any:
    tokenizer = _loaded(transformers.AutoTokenizer, base, padding_side="left")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    try:
        tokenizer.apply_chat_template([{"role": role, "content": "."} for role in ("system", "user")], tokenize=False)
    except (TemplateError, ValueError) as error:
        raise UsageError(
            f"The model '{base}' has no chat template with a system role. Give --base an instruction-tuned model."
        ) from error
    return tokenizer


def _model(base: str, adapter: Path | None = None, dtype: Any = None) -> Any:
    dtype = dtype or (torch.bfloat16 if _half() else torch.float32)
    model = _loaded(transformers.AutoModelForCausalLM, base, dtype=dtype)
    return PeftModel.from_pretrained(model, adapter, torch_device="cpu").merge_and_unload() if adapter else model


def replies(base: str, adapter: Path | None, scenarios: Sequence[Scenario]) -> Iterator[str]:
    """The likeliest reply to each scenario, with the adapter merged as it would be served."""
    tokenizer, model = tokenizer_of(base), _model(base, adapter).to(device())
    for start in range(0, len(scenarios), _BATCH):
        batch = scenarios[start : start + _BATCH]
        inputs = tokenizer.apply_chat_template(
            [each.messages for each in batch],
            add_generation_prompt=True,
            padding=True,
            return_tensors="pt",
            **_TEMPLATE,
        ).to(model.device)
        room = max(each.room for each in batch)
        written = model.generate(**inputs, do_sample=False, max_new_tokens=room, pad_token_id=tokenizer.pad_token_id)
        yield from tokenizer.batch_decode(written[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


class _CpuTrainer(GRPOTrainer):  # type: ignore[misc]
    """The same gradients, without work that only a GPU can afford."""

    def compute_loss(self, model: Any, inputs: dict[str, Any], *args: Any, **options: Any) -> Any:
        if not inputs["advantages"].any():  # replies that scored alike teach nothing
            return torch.zeros((), requires_grad=True)
        return super().compute_loss(model, inputs, *args, **options)

    def _get_per_token_logps_and_entropies(
        self, model: Any, ids: Any, mask: Any, kept: int, *args: Any, **options: Any
    ) -> Any:
        """On a CPU, TRL would score the whole vocabulary at each token of the prompt too."""
        if options.get("compute_aux_loss"):
            return super()._get_per_token_logps_and_entropies(model, ids, mask, kept, *args, **options)
        logits = model(input_ids=ids, attention_mask=mask, logits_to_keep=kept + 1, use_cache=False).logits
        logs = (logits[:, -kept - 1 : -1].float() / self.temperature).log_softmax(-1)
        entropy = torch.special.entr(logs.detach().exp()).sum(-1)
        return logs.gather(-1, ids[:, -kept:, None]).squeeze(-1), entropy, None


class _Watcher(transformers.TrainerCallback):  # type: ignore[misc]
    def __init__(self, brake: Brake, say: Callable[[str], None]) -> None:
        self._brake, self._say = brake, say

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._brake.reason:
            control.should_save = control.should_training_stop = True

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        if "reward" in logs:
            spread = f"spread {logs['reward_std']:.2f}" if logs["grad_norm"] else "all replies alike, nothing learnt"
            self._say(f"step {state.global_step}/{state.max_steps}: reward {logs['reward']:.2f}, {spread}")


def tune(
    recipe: Recipe,
    scenarios: Sequence[Scenario],
    score: Callable[[Scenario, str], float],
    *,
    steps: int,
    folder: Path,
    resume: Path | None,
    brake: Brake,
    say: Callable[[str], None],
) -> None:
    """GRPO on one LoRA adapter, until `steps` in all or the brake. It leaves checkpoints in `folder`."""

    def reward(completions: list[list[dict[str, str]]], number: list[int], **_: Any) -> list[float]:
        return [score(scenarios[n], reply[0]["content"]) for n, reply in zip(number, completions, strict=True)]

    trainer = (_CpuTrainer if device() == "cpu" else GRPOTrainer)(
        model=_model(recipe.base),
        processing_class=tokenizer_of(recipe.base),
        reward_funcs=reward,
        args=_config(recipe, steps, folder, max(each.room for each in scenarios)),
        train_dataset=Dataset.from_list([{"prompt": each.messages, "number": n} for n, each in enumerate(scenarios)]),
        peft_config=LoraConfig(task_type="CAUSAL_LM", r=16, lora_alpha=32, target_modules="all-linear"),
        callbacks=[_Watcher(brake, say)],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train(resume_from_checkpoint=str(resume) if resume else None)


def _config(recipe: Recipe, steps: int, folder: Path, room: int) -> Any:
    return GRPOConfig(
        output_dir=str(folder),
        max_steps=steps,
        learning_rate=recipe.learning_rate,
        lr_scheduler_type="constant",  # so that a finished training can be taken further
        num_generations=recipe.replies,
        per_device_train_batch_size=recipe.replies,
        gradient_accumulation_steps=recipe.prompts,
        max_completion_length=room,
        shuffle_dataset=False,
        chat_template_kwargs=_TEMPLATE,
        use_cpu=device() == "cpu",
        bf16=_half(),
        activation_checkpointing=device() != "cpu",  # it trades time for memory, and a CPU lacks time
        save_steps=SAVE_EVERY,
        save_total_limit=2,
        logging_steps=1,
        disable_tqdm=True,
        report_to="none",
    )


def merge(base: str, adapter: Path, folder: Path) -> None:
    """Write the base with the adapter in it, as a folder that model servers can import."""
    _model(base, adapter, "auto").save_pretrained(folder)
    # Transformers rewrites these in its newest layout, which other programs' importers may misread.
    for name in _DESCRIPTIONS:
        if found := transformers.utils.cached_file(base, name, _raise_exceptions_for_missing_entries=False):
            shutil.copyfile(found, folder / name)
