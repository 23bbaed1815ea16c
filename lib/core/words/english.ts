// English word lists and stemming for ranked search. Other languages rely on shared prefixes and similar spellings.

/** These words are not indexed. The last few are what remains after an apostrophe, as in "don't" or "we'll". */
const STOP_WORDS = " a an the and or but if then than so as of to in on at by for from with into about is are was " +
  "were be been being am do does did has have had having i me my we us our you your he him his she her it its they " +
  "them their this that these those there here what which who whom whose when where why how would could should " +
  "will shall might s t d ll m re ve ";

/** People say these when they ask about the past, or in any sentence. They count for little in a query. */
const WEAK_WORDS = " session sessions conversation chat remember discuss discussed talk talked mention mentioned " +
  "say said tell told ask asked thing things something anything stuff kind kinds type types sort some any one " +
  "get got make made use used go went going want wanted like likely just also very really again ago recently " +
  "can not no don didn doesn isn wasn up out all both many much more most other such during while after before " +
  "please find time way back decide decided work worked working ";

/** Each group lists the forms of an irregular word, which stemming cannot connect. */
const IRREGULAR = "begin began begun,break broke broken,bring brought,build built,buy bought,catch caught," +
  "child children,choose chose chosen,come came,draw drew drawn,drive drove driven,eat ate eaten,fall fell fallen," +
  "feel felt,find found,fly flew flown,forget forgot forgotten,freeze froze frozen,get got gotten,give gave given," +
  "go went gone,grow grew grown,hang hung,hear heard,hide hid hidden,hold held,index indices,keep kept," +
  "know knew known,leave left,lose lost,make made,meet met,mouse mice,overwrite overwrote overwritten,pay paid," +
  "person people,rebuild rebuilt,rewrite rewrote rewritten,run ran,see saw seen,sell sold,send sent,sing sang sung," +
  "sleep slept,speak spoke spoken,spend spent,stick stuck,take took taken,teach taught,think thought," +
  "throw threw thrown,undo undid undone,win won,write wrote written";

export function isStopWord(word: string): boolean {
  return STOP_WORDS.includes(` ${word} `);
}

export function isWeakWord(word: string): boolean {
  return WEAK_WORDS.includes(` ${word} `);
}

/** The forms of an irregular verb or noun, or none. */
export function irregularForms(word: string): string[] {
  const stem = stemOfWord(word);
  return IRREGULAR.split(",").filter((group) => group.includes(word) || group.startsWith(stem))
    .map((group) => group.split(" ")).find((forms) => forms.includes(word) || stemOfWord(forms[0]) === stem) ?? [];
}

/** What the forms of a word have in common: `charg` for charge, charged and charging. */
export function stemOfWord(word: string): string {
  if (word.length < 4) return word;
  return word
    .replace(/(?<=.[^sui])s$/, "")
    .replace(/(?<=[aeiouy].*)(?<=..)(?:ing|(?<!e)ed)$/, (_, at: number) => at < 3 ? "e" : "")
    .replace(/(?<=.{4})(?:ful|ness|ly|(?<=.{5})ment)$/, "")
    .replace(
      /(?<=.{4})(?:i[sz]ation|i[sz]er?|iz|ation|at(?:or|ive|e)?|(?<=[st])(?:ion|ive|or)|[ai]b(?:ility|le)|ity|[ae]n(?:ce|cy)|ure|er|al)$/,
      "",
    )
    .replace(/(?<=...)e$/, "")
    .replace(/(?<=.[^aeiou])y$/, "i")
    .replace(/(?<=..)([b-df-hj-np-rt-z])\1$/, "$1");
}

/** Each form of a word with this stem begins with one of these. */
export function startsOfForms(stem: string): string[] {
  if (stem.endsWith("i")) return [stem, `${stem.slice(0, -1)}y`];
  return stem.length === 3 && stem.endsWith("e") ? [stem, `${stem.slice(0, -1)}ing`] : [stem];
}
