"""From emotions to poses, in numpy. Each subpackage builds on those before it: beats, style, figure, plan, solve."""

__all__: list[str] = []
