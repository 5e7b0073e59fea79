import numpy as np
import torch
from benchopt import BaseDataset


class Dataset(BaseDataset):
    name = "digits"

    def get_data(self):
        table = np.loadtxt("digits.csv", delimiter=",", skiprows=1)
        return {"inputs": torch.tensor(table[:, :-1]).float(), "targets": torch.tensor(table[:, -1]).long()}
