from evenhand.experiment.relocation import follow_move


def config_in(folder):
    return {
        "models": [{"model": f"{folder}/app/screen.py:screen", "system": "/no_think"}],
        "benchmarks": [{"path": f"{folder}/data/cases.csv", "prompt_file": __file__}],
    }


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_files_are_found_where_their_folder_went(tmp_path):
    make(new := tmp_path / "new", "app/screen.py", "data/cases.csv", "cases.csv")
    assert follow_move(config_in(tmp_path / "old"), [tmp_path / "x", new]) == config_in(new)


def test_nothing_moves_unless_all_that_is_missing_is_found(tmp_path):
    make(tmp_path / "new", "data/cases.csv")
    old = config_in(tmp_path / "old")
    assert follow_move(old, [tmp_path / "new"]) == old
