# The kit for conda users: `conda env create -f environment.yml`. A test keeps it in step with pyproject.toml.
name: roughkit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - cloudpickle>=3
  - distributed>=2025.1
  - hatchling>=1.27
  - hypothesis>=6.100
  - ipykernel>=6.29
  - joblib>=1.4
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbconvert>=7.16
  - numba>=0.61
  - numpy>=2
  - openpyxl>=3.1
  - pandas>=3
  - pygments>=2.17
  - pytest>=8
  - pytest-xdist>=3.6
  - pyyaml>=6
  - scikit-learn>=1.6
  - scipy>=1.13
  - seaborn>=0.13
  - tqdm>=4.66
  - pip:
      - chardet>=7.4.3
      - clevercsv>=0.8
      - latex2mathml>=3.77
      - liac-arff>=2.5
      - mypy>=1.11
      - papermill>=2.6
      - playwright>=1.45
      - ruff>=0.6
      - -e .
