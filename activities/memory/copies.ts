/** The tools whose output is a copy of stored items. Kept anywhere else, it would outlive their being forgotten. */
export const readsItems = /^(context|memory|history|document|learning|wiki|knowledge)_/;
