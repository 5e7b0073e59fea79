"""The top Hessian eigenvalue of a pretrained model, and the peak memory of the process that finds it.

``python benchmarks/pretrained.py resnet18`` needs timm, and ``distilgpt2`` needs transformers. They download their
weights from Hugging Face.
"""

import resource
import sys
import time

import torch

import optscape

TEXT = (
    "The gradient of a smooth function points in the direction of its steepest ascent, and the Hessian says how that "
    "direction changes from one point to the next. A method with momentum remembers its earlier steps, so it can cross "
    "a long and narrow valley far sooner than plain gradient descent, which keeps bouncing between the two steep walls "
    "of the valley and hardly moves along its floor."
)


def resnet18():
    """Eight images of noise, 96 pixels square, with random labels."""
    import timm

    model = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True)
    torch.manual_seed(0)
    return model, (torch.randn(8, 3, 96, 96), torch.randint(1000, (8,))), 4


def distilgpt2():
    """One text of 64 tokens."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "distilbert/distilgpt2"
    tokens = AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt", truncation=True, max_length=64)
    return AutoModelForCausalLM.from_pretrained(name), [{**tokens, "labels": tokens["input_ids"]}], 8


def main(name):
    model, batches, limit = {"resnet18": resnet18, "distilgpt2": distilgpt2}[name]()
    started = time.process_time()
    loss = optscape.NetworkLoss(model, "cross_entropy", batches)
    hessian = optscape.Hessian(loss)
    top = hessian.eigenvalues()
    seconds = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(f"{name}: {hessian.size:,} parameters; the {loss.name} is {loss():.4f}")
    print(f"top eigenvalue {top.values[0]:.6g} (residual {top.residuals[0]:.1e}) in {seconds:.0f} s of CPU time")
    print(f"peak memory {peak:.2f} GB, against a limit of {limit} GB")
    return loss, top, peak < limit


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1])[-1])
