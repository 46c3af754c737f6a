# conda env create -f environment.yml && conda activate medbp && make reproduce
name: medbp
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - make
  - pip:
      - -r requirements.lock
