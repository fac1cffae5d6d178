# As environment.yml, for Windows, where conda-forge has no rpy2:
# conda env create --file environment-windows.yml
name: pyhoma
channels:
  - conda-forge
dependencies:
  - python=3.12
  - r-base=4.5
  - r-glmnet>=4.1
  - r-proc>=1.18
  - r-cvauc>=1.1.4
  - r-missforest>=1.6
  - r-randomforest>=4.7
  - r-pls>=2.8
  - pip
  - pip:
      - rpy2>=3.6.5
      - .
