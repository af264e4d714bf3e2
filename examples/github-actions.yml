# Copy to .github/workflows/android.yml. requirements.txt names pytest-vrski and whatever else your tests need.
name: Android tests

on:
  push:
  pull_request:
  schedule:
    - cron: "17 3 * * *"

jobs:
  replay:
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install -r requirements.txt
      - run: pytest --junitxml=junit.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: replay-failures
          path: vrski-artifacts

  drift:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install -r requirements.txt
      - name: Let the emulator use KVM
        run: sudo chmod 666 /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        with:
          # The image and profile that the cassettes were recorded on.
          api-level: 34
          target: google_apis
          arch: x86_64
          profile: pixel_6
          # Install your app first, with a line such as: adb install app-debug.apk
          script: pytest --vrski-device=auto --vrski-drift=fail --junitxml=junit.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: drift
          path: vrski-artifacts
