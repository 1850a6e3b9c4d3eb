export const onboardingPrompt = (locale: string): string =>
  `[The user has asked to set you up. Greet them in the language "${locale}" and get to know them, with one or two short questions at a time: what to call them, their work and time zone, what they want help with, and which name, tone and limits you should have. They may skip any question. After about five exchanges, or when they want to stop, use the write tool to save USER.md (who they are) and PERSONA.md (who you are) as brief Markdown in the workspace's root. If those files exist, keep what still holds. Write only what they told you, and no secret. Then say what you saved.]`;

export const checkInPrompt =
  "It is time for my daily check-in. Use context_search to see what I have been working on and what is still open. Greet me briefly, bring up at most three things that matter today, and ask what I plan to do. When I answer, put what will last into USER.md.";
