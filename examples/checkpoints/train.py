"""An ordinary training script. It made the files in saved/, and knows nothing of optscape."""

from pathlib import Path

import torch
from model import Network, digits

torch.manual_seed(0)
model, batches, folder = Network(), digits(batch_size=32), Path(__file__).with_name("saved")
optimiser = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
folder.mkdir(exist_ok=True)
for epoch in range(1, 17):
    for images, labels in batches:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimiser.step()
    if epoch in (1, 2, 3, 4, 6, 8, 12, 16):
        torch.save({"model": model.state_dict(), "optimiser": optimiser.state_dict()}, folder / f"epoch{epoch}.pt")
