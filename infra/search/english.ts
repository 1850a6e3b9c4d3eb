import { stem } from "porter2";

export const stopWords = new Set(
  `a about above after again against all also am an and any are as at be because been before being below between both
  but by can could d did didn do does doesn doing don down during each few for from further had has have having he her
  here hers herself him himself his how i if in into is isn it its itself just ll m me more most my myself no nor not
  now of off on once only or other our ours ourselves out over own re s same she should so some such t than that the
  their theirs them themselves then there these they this those through to too under until up ve very was wasn we were
  what when where which while who whom why will with would you your yours yourself yourselves`.split(/\s+/),
);

/** Forms that no rule on endings brings back to their word, which comes first. */
const irregular = new Map(
  `become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
  child children, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten,
  fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet, forget forgot forgotten,
  get got gotten, give gave given, go went gone goes, grow grew grown, hear heard, hide hid hidden, hold held, keep kept,
  know knew known, lead led, leave left, lend lent, lose lost, make made, man men, mean meant, meet met, mouse mice,
  pay paid, person people, ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, shoot shot,
  sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam,
  take took taken, teach taught, tell told, think thought, throw threw thrown, tooth teeth, understand understood,
  wake woke, wear wore worn, win won, woman women, write wrote written`
    .split(/,\s+/)
    .flatMap((line) => line.split(" ").map((form, _, [word]) => [form, word!] as const)),
);

export const englishStem = (word: string): string => stem(irregular.get(word) ?? word);
