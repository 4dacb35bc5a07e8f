"""Kill one kind of command again and again."""

from collections import Counter
from random import Random

from tests.crashes import machine_scenes, scenes, team_scenes, victim

SCENES = {
    "add": scenes.Add,
    "sync": scenes.Sync,
    "index": scenes.Index,
    "large-build": machine_scenes.LargeBuild,
    "hub": scenes.Hub,
    "join": scenes.Join,
    "import": scenes.Import,
    "first-write": scenes.FirstWrite,
    "import-again": team_scenes.ImportAgain,
    "edit": team_scenes.Edit,
    "publish": team_scenes.Publish,
    "undo": team_scenes.Undo,
    "share-fix": team_scenes.ShareFix,
    "scan": team_scenes.Scan,
    "skills": team_scenes.Skills,
    "hook": machine_scenes.Hook,
    "learn": machine_scenes.Learn,
    "install": machine_scenes.Install,
    "stores": machine_scenes.Stores,
}


def survive(kind, kills, folder, seed):
    """Kill it `kills` times in one swarm. Returns how many fell in each stage.

    A run that ends before its moment is checked too, but is not counted. Every second kill also
    takes the git children that outlive a kill of the group.
    """
    random = Random(f"{kind} {seed}")
    scene, stages, whole = SCENES[kind](folder, random), Counter(), None
    for _ in range(3 * kills + 20):
        moment = whole and victim.choose_moment(random, whole, everything=stages.total() % 2 == 1)
        command = scene.prepare()
        run = victim.run(command, folder / "victim.log", moment, scene.alongside, scene.stdin)
        try:
            assert run.killed or run.code == 0, run.output
            scene.recover(run)
        except AssertionError as error:
            error.add_note(f"{kind}, seed {seed}: {moment} fell in {run.stage}. See {folder}")
            raise
        if run.killed:
            stages[run.stage] += 1
        else:
            whole = run
        if stages.total() == kills:
            scene.finish()
            return stages
    raise AssertionError(f"only {stages.total()} of {kills} kills came before {kind} had ended")
