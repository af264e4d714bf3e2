from pytest_vrski.cli import main

main()
