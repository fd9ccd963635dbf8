version: 1
checks:
  test: { run: ./run-tests, report: ["build/reports/*.xml"] }
allow: { paths: ["~/sdk", /opt/toolchain] }
limits: { memory: 4GB, processes: 2000, disk: 20GB }
