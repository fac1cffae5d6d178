# Python, R and pyhoma in one conda environment. From this folder: conda env create
name: pyhoma
channels:
  - conda-forge
dependencies:
  - python=3.12
  - r-base=4.5
  - rpy2>=3.6
  - r-glmnet>=4.1
  - r-proc>=1.18
  - r-cvauc>=1.1.4
  - r-missforest>=1.6
  - r-randomforest>=4.7
  - r-pls>=2.8
  - pip
  - pip:
      - .
