"""The commands, under the question that each answers."""

QUESTIONS = {
    "Start here": ["report", "info", "stats", "example"],
    "How does it grow, and what comes next?": ["fit", "forecast", "attachment", "powerlaw", "rmse"],
    "Who acts next, and towards whom?": ["events"],
    "Which model is better?": ["compare"],
    "What changed, and when?": ["changes", "watch", "communities", "structure", "distances"],
    "What can reach what, and how soon?": [
        "reach",
        "journey",
        "reachability",
        "flood",
        "spread",
        "route",
        "design",
    ],
    "Is it more than chance?": ["chance", "shuffle"],
    "Which links are hidden or uncertain?": ["reconstruct", "survey", "readings", "uncertain"],
    "What state is it in?": ["diagnose", "triggers", "outages", "dbn", "fill"],
    "How can it fail, and recover?": ["resilience", "faults", "wireless"],
    "Make and convert networks": ["grow", "generate", "convert", "feta"],
}
