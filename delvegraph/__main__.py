from delvegraph.apps.cli import main

main()
