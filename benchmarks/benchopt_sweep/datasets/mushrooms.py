from benchopt import BaseDataset
from sklearn.datasets import load_svmlight_file


class Dataset(BaseDataset):
    name = "mushrooms"

    def get_data(self):
        features, signs = load_svmlight_file("mushrooms")
        return {"features": features, "signs": signs}
