/** What the labels of issue templates mean, in the major languages of GitHub's users. */
import { accentlessPattern, normaliseWords, removeAccents } from './normalise.js';
import { namesExpectation } from './vocabulary.js';

const EXPECTED_NOUN = 'behaviou?rs?|results?|outcomes?|outputs?|functionality|state|experience|responses?|solution|ux';

/** Labels of sections that say what must be true once the work is done. */
const CRITERIA = [
  '(?:acceptance|success|completion|exit|done|verification) (?:criteri(?:a|on|as)|conditions?|tests?|checklist|requirements)',
  'acceptance|criteria|acs?|dod|definition of (?:done|success)|conditions of (?:satisfaction|acceptance)',
  '\\p{L}+ and acceptance criteria|conditions? (?:for closing|to close)|what (?:needs to|must) be true',
  'criteria for (?:acceptance|success|completion)|(?:this is )?(?:done|complete) (?:when|means|if)',
  '(?:what )?(?:does )?(?:done|success) looks? like|how (?:will|do) (?:we|you) know (?:it s|it is|this is|we re|we are) (?:done|complete|fixed)',
  '(?:(?:functional|non functional|technical|feature|key|core|main|business|additional) )?requirements?|must haves?',
  `(?:expected|desired|intended|correct|wanted|proposed|ideal)(?: (?:or )?(?:desired|expected|correct|new))? (?:${EXPECTED_NOUN})`,
  `(?:${EXPECTED_NOUN}) (?:that )?(?:(?:you|i|we) )?(?:expect(?:ed)?|want(?:ed)?|would like)(?: to see)?`,
  'expected|expectations?|expect|expecting|desired',
  '(?:what|how) (?:(?:behaviou?r|result|output) )?(?:(?:did|do|would|were|was|are|is|had) )?(?:(?:you|i|we) )?(?:(?:had|was|were|would|have) )?expect(?:ed|ing)?(?: it)?(?: to (?:happen|see|get|work|behave|be))?',
  '(?:i|we) expect(?:ed)?(?: to (?:see|happen|get))?(?: (?:this|that|the following))?(?: (?:to )?happen)?',
  'what (?:(?:do )?you think )?(?:should|ought to|(?:is|was) supposed to) (?:happen|have happened|it do)|how (?:it should|should it) (?:work|behave)',
  'what (?:would you like|do you want|you would like|you want|i want)(?: to (?:happen|see|be added)| added)?',
  '(?:solution|outcome|behaviou?r) (?:you ?d|you would|i ?d) like(?: to see)?',
  // Spanish, Portuguese, French, Italian
  '(?:comportamiento|comportamento|resultados?|salida|saida) (?:esperad|desead|desejad)[oa]s?|esperado',
  'criterios? de (?:aceptacion|aceitacao|aceite|exito|sucesso)|definicion de (?:hecho|terminado)|definicao de pronto|definition (?:de|du) (?:termine|fini)|requisitos',
  '(?:o )?que (?:voce |se )?(?:esperabas?|esperava|deberia|deveria)(?: que)?(?: (?:pasar|ocurrir|suceder|acontecer|pasara|ocurriera|sucediera|acontecesse))?',
  '(?:comportements?|resultats?) (?:attendu|souhaite|desire|espere)s?|attendu|criteres? (?:d acceptation|d acceptance|de (?:succes|reussite|validation))',
  'ce qui (?:devrait se passer|est attendu|etait attendu)|(?:comportamento|risultat[oi]) (?:attes|previst|desiderat)[oi]|criteri di accettazione',
  // German, Dutch, Polish, Turkish, Indonesian, Vietnamese
  '(?:erwartete|gewünschte)[sn]? (?:verhalten|ergebnis(?:se)?|resultat|ausgabe)|erwart(?:et|ung)|soll ?(?:zustand|verhalten)',
  '(?:akzeptanz|abnahme|erfolgs)kriterien|anforderungen|was (?:sollte passieren|hast du erwartet|haben sie erwartet)',
  '(?:verwachte?|gewenste?) (?:gedrag|resultaat)|acceptatiecriteria|oczekiwan[ey] (?:zachowanie|rezultat|wynik|działanie)|kryteria akceptacji',
  'beklenen (?:davranış|sonuç)|kabul kriterleri|(?:perilaku|hasil) yang diharapkan|kriteria penerimaan',
  '(?:hành vi|kết quả) mong (?:đợi|muốn)|tiêu chí (?:chấp nhận|nghiệm thu)',
  // Russian, Ukrainian
  '(?:ожидаем|желаем|очікуван)\\p{L}* (?:поведение|результат\\p{L}*|поведінка)|ожидани[ея]|ожидается|ожидалось',
  'что (?:вы )?(?:ожидал\\p{L}*|должно (?:было )?(?:произойти|быть))|критерии (?:приемки|готовности|успеха)|критерії (?:прийняття|приймання)',
  // Chinese, Japanese, Korean
  '[你您我]?(?:期望|预期|預期|期待)的?(?:行为|行為|结果|結果|效果|表现|表現|输出|輸出|功能|情况|解决方案)?(?:是什么|是什麼|是怎样的)?',
  '(?:验收|驗收|完成|接受|成功)(?:标准|標準|条件|條件|准则|基準)',
  '(?:期待|想定)(?:する|される|した|している|していた|されている)?(?:動作|挙動|結果|振る舞い|動き|出力|値|こと)',
  '(?:受け入れ|受入れ?|完了|達成)(?:条件|基準)|完了の定義|あるべき姿|要件',
  '(?:예상|기대|원하)(?:되는|한|하는|했던|된|는)? ?(?:동작|결과|행동)|(?:인수|완료|수락|수용) ?(?:조건|기준)|요구 ?사항',
  // Arabic, Persian, Hindi
  '(?:السلوك|النتيجة) المتوقعة?|معايير القبول|رفتار مورد انتظار|अपेक्षित (?:व्यवहार|परिणाम)',
];

/** Words for the actual behaviour. A label with one of these is not only about criteria. */
const ACTUAL = [
  'actual(?:ly)?|current(?:ly)?|observed|received|got|happen(?:ed|s) instead|instead|what happen(?:ed|s)|vs|versus',
  'actuel|obtenu|observe|atual|obtido|obtenido|attuale|tatsächlich\\p{L}*|aktuell\\p{L}*|ist ?zustand|werkelijk\\p{L}*|huidig\\p{L}*',
  'resultado real|comportamiento real|thực tế|gerçek|faktisk\\p{L}*|skutečn\\p{L}*|sebenarnya|الفعلية?|rzeczywist\\p{L}*|aktualn\\p{L}*|gerçekleşen|mevcut|(?:фактическ|текущ|реальн|фактичн)\\p{L}*',
];
const ACTUAL_UNSPACED = '实际|實際|当前|目前|実際|現在|現状|실제|현재';

/** The other sections of a template. */
const OTHER = [
  '(?:steps? |how )?(?:to )?repro(?:duce|duction)?(?: steps| link| (?:the |this )?(?:behaviou?r|bug|issue|problem)| it)?|steps|minimal (?:example|reproduction)|(?:bug|problem|issue)(?: description)?',
  'description|summary|background|motivation|context|(?:additional|other|more|extra|technical|implementation) (?:context|info(?:rmation)?|notes?|details|comments)',
  'notes?|screenshots?|(?:relevant )?logs?(?: output)?|stack ?trace|traceback|error(?: message| output)?|environment|versions?|system(?: info(?:rmation)?)?',
  'os|platform|browser|desktop|smartphone|workarounds?|alternatives?(?: considered)?|(?:possible|suggested|proposed) (?:fix|solution)',
  'out of scope|non goals|references?|related(?: issues)?|links|checklist|dependencies|anything else|impact|root cause',
  'entorno|ambiente|environnement|umgebung|notas|окружение|环境|環境|复现步骤|重现步骤|再現手順|截图|备注|補足|환경',
];

const NUMBERING =
  /^(?:(?:[a-h]|[ivx]{1,4})[.)] |[一二三四五六七八九十][、.]|(?:step|part|q) ?\d+[:.)]|\[(?:required|optional)\])/;
const POLITE_OPENING =
  /^(?:(?:please|briefly|describe|provide|explain|tell us|what (?:is|was|are|s)(?= the| your)|the|your|my|our|an?) )+/;
const POLITE_ENDING = / (?:instead|here|section|list|(?:is|are|was) as follows)$/;

const CRITERIA_LABEL = accentlessPattern(`^(?:${CRITERIA.join('|')})$`);
const CRITERIA_HEADING = accentlessPattern(
  `^(?:${CRITERIA.join('|')})(?<= .*) (?:for|of|after|when|once|in|on|with|and|from|that|which|you)(?: |$)`,
);
const MENTIONS_ACTUAL = accentlessPattern(`(?:^| )(?:${ACTUAL.join('|')})(?: |$)|${ACTUAL_UNSPACED}`);
const ACTUAL_LABEL = accentlessPattern(
  `^(?:(?:what |but |\\p{L}+ )?(?:${ACTUAL.join('|')})(?: (?:${EXPECTED_NOUN}|this happened|happened|verhalten|ergebnis|поведение|результат))?|(?:${ACTUAL_UNSPACED}).{0,5})$`,
);
const OTHER_LABEL = accentlessPattern(`^(?:${OTHER.join('|')})$`);

const MAX_LABEL_LENGTH = 120;

export type Meaning = 'criteria' | 'other' | 'unknown';

/** Classifies a label. `marked` is true for a heading or bold text, which may have a few more words. */
export function meaningOf(label: string, marked: boolean): Meaning {
  if (label.length > MAX_LABEL_LENGTH) return 'unknown';
  const whole = normaliseLabel(label);
  if (CRITERIA_LABEL.test(whole)) return 'criteria';
  if (ACTUAL_LABEL.test(whole) || OTHER_LABEL.test(whole)) return 'other';
  if (MENTIONS_ACTUAL.test(whole)) return marked ? 'other' : 'unknown';
  // In running text, "it should work" is an answer and not a label.
  const named = /[.。!]$/.test(label) ? undefined : namesExpectation(whole);
  if (named && (marked || named.asks || (named.expects && !/ (?:should|to|it|i) /.test(` ${whole} `))))
    return 'criteria';
  // Templates in two languages give both in one label.
  const halves = label
    .split(/[/|｜()（）&]|\? (?=\S)| [-–—] |(?<=[a-z]) ?(?=[\u3040-\ud7af])|(?<=[\u3040-\ud7af]) ?(?=[a-z])/i)
    .map(normaliseLabel);
  const isLabel = (half: string): boolean => CRITERIA_LABEL.test(half) || namesExpectation(half) !== undefined;
  const inHalf = halves.length > 1 && (marked ? halves.some(isLabel) : halves.every(isLabel));
  return inHalf || (marked && CRITERIA_HEADING.test(whole)) ? 'criteria' : 'unknown';
}

/** Whether the label is about the actual behaviour, as opposed to the expected one. */
export function isActualBehaviourLabel(label: string): boolean {
  return label.length <= MAX_LABEL_LENGTH && MENTIONS_ACTUAL.test(normaliseLabel(label));
}

/** A label's words in lower case, without accents, emoji, numbering, remarks in brackets or polite phrases. */
export function normaliseLabel(label: string): string {
  const bare = removeAccents(label.toLowerCase())
    .replace(NUMBERING, '')
    .replace(/\([^()]*\)|(?<=\S.*)\[[^[\]]*\]|:[a-z_+-]+:|[\ufe0f\u20e3]/g, ' ');
  return normaliseWords(bare)
    .replace(/^(?:\d+ )+| \d+$/g, '')
    .replace(POLITE_OPENING, '')
    .replace(POLITE_ENDING, (ending, _at, words: string) => (/happen(?:ed|s) instead$/.test(words) ? ending : ''));
}
