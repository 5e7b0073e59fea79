"""A small convolutional network for scikit-learn's 8 × 8 digits, and its data."""

import torch
from sklearn.datasets import load_digits
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(1, 6, 3)
        self.norm = nn.BatchNorm2d(6)
        self.second = nn.Conv2d(6, 8, 3, stride=2)
        self.head = nn.Linear(32, 10)

    def forward(self, images):
        hidden = self.norm(self.first(images)).tanh()
        return self.head(self.second(hidden).tanh().flatten(1))


def digits(batch_size=256):
    images, labels = load_digits(return_X_y=True)
    images = torch.tensor(images[:256] / 16, dtype=torch.float32).reshape(-1, 1, 8, 8)
    return DataLoader(TensorDataset(images, torch.tensor(labels[:256])), batch_size, shuffle=True)
