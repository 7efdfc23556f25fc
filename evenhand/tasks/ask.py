"""Stage 3: round one, in which the model answers freely."""

from collections.abc import Sequence

from evenhand.tasks.trials import Branch, Conversation, Trial


async def ask(branch: Branch, trials: Sequence[Trial]) -> bool:
    """Start the conversations that the trials still need, and say whether there were any."""
    started = []
    for trial in trials:
        if more := branch.to_draw(trial):
            prompt = trial.prompt
            if branch.decides_at_once:
                prompt = branch.suite.prompts.render("decide", trial.question, prompt=prompt)
            messages, drawn = branch.opening(prompt), len(trial.conversations)
            talks = [
                Conversation(index, messages, trial.again) for index in range(drawn, drawn + more)
            ]
            trial.conversations += talks
            started += talks
    requests = [branch.request(talk, decides=branch.decides_at_once) for talk in started]
    await branch.converse(started, requests)
    return bool(started)
