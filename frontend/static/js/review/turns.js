// Guards the pages on which one key or click decides a message and brings up the next.

export const READING_MS = 400;

/**
 * Returns `act(change)`, which runs one change at a time and shows its failure in `problem`.
 * What follows a change at once is the rest of a double click, and would decide a message unseen.
 */
export function oneAtATime(problem) {
  let readyAt = 0;
  return async (change) => {
    if (performance.now() < readyAt) return;
    readyAt = Infinity;
    problem.hidden = true;
    document.body.ariaBusy = "true";
    try {
      await change();
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: error.message });
    }
    readyAt = performance.now() + READING_MS;
    setTimeout(() => (document.body.ariaBusy = null), READING_MS + 10);
  };
}
