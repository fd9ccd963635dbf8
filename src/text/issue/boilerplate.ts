/** Tells a template's own text from what the issue's author wrote. */
import { accentlessPattern, normaliseWords } from './normalise.js';
import { namesExpectation } from './vocabulary.js';

const MAX_PROMPT_LENGTH = 200;

const NO_ANSWER =
  /^(?:no response|none|n[./]?a|no idea|not sure|(?:i )?don['’]?t know|lorem ipsum.*|\((?:optional|required)\)|nil|null|nothing|tb[adc]|to ?do|to be (?:determined|defined|decided)|not applicable|unknown|x{2,}|(?:see|as|same as) (?:the )?(?:above|below|title|description)|sin respuesta|no aplica|não se aplica|sans objet|如题|同上|无|無|暂无|なし|特になし|없음|нет|aucune?|ningun[oa]|nenhum|keine?)[.。!]?$/i;
const SLOT = /^(?:\[[^[\]]*\]|<[^<>]*>|\{\{[^{}]*\}\}|\{[a-z ]+\}|\((?:please|describe|what|e\.g)[^()]*\))\.?$/i;
const NUMBERED =
  /^(?:(?:acceptance )?criteri(?:on|a|o)|item|requirement|step|ac|scenario) ?(?:\d+|one|two|three)(?:[:.]|$) ?/i;
const GAP = /\[[a-z][^[\]]*\]|<[a-z][^<>]*>|\.{3,}|…|_{3,}/gi;
/** What is left of a template's sentence when its gaps were not filled in. */
const FRAME =
  /^(?:(?:given|when|then|and|scenario|it|should|i|expected|want|to|that|so|as|an?|the|user|can|system)(?: |$))*$/;
const FILL_IN = accentlessPattern(
  [
    '^(?:please )?(?:(?:type|write|enter|insert|put|paste|your)(?: (?:your|the|it|something))?(?: (?:answer|text|description|response))?(?: goes)? here|fill (?:this |it |me )?(?:in|out)(?: here)?)$',
    '^(?:escrib[ea]|escreva|écrivez|напишите) (?:aquí|aqui|ici|здесь)$|^[请請](?:在此处?|在这里)?(?:填写|填寫|输入)|^ここに(?:記入|記載|入力)|(?:書いて|入力して)ください$|(?:작성해|적어|입력해) ?주세요$',
  ].join('|'),
);
const INSTRUCTION = new RegExp(
  [
    '^(?:please )?(?:(?:give|provide|write|add) )?an? (?:clear|concise|brief|short)(?:,? (?:and )?\\w+)? description of',
    '^(?:please,? |briefly )*(?:(?:describe|explain|tell us) (?:what|how)|(?:describe|explain|tell us|list|state) (?:the (?:\\w+ )?(?:expected|desired|behaviou?r|results?|acceptance|criteri(?:a|on)|conditions)|your))\\b|^e\\.g\\.,? ',
    '^what (?:did |do )?you expect(?:ed)?(?: to (?:happen|see))?[.?]?$',
    '^if applicable, add|^add any other context|^(?:please )?replace this',
    'descripci[oó]n clara y concisa|descri[cç][aã]o clara e concisa|description claire et concise|klare und (?:pr[aä]\\w+|knappe|kurze) beschreibung',
    '(?:ч[её]ткое|ясное) и краткое описание|(?:清晰|清楚)[而且、和]?(?:简洁|简明|簡潔)[的地]?(?:描述|说明)|^请.{0,6}描述|(?:記述|記載|記入|説明)してください|명확하고 간결',
  ].join('|'),
  'i',
);
/** Words about filing an issue, such as "duplicate" and "code of conduct". */
const FILING = accentlessPattern(
  [
    '(?:^| )(?:issues?|duplicates?|duplicad[oa]s?|doublons?|faq|template|reproduc\\p{L}*|bug report|security report)(?: |$)',
    '(?:latest|newest|última|dernière|neueste|последн\\p{L}*) (?:version|release|versão|версию|версии)',
    'code of conduct|código de condu|code de conduite|verhaltenskodex|contributing|guia de contribu|guide de contribution',
    '搜索过|搜尋過|相似问题|类似问题|最新版|issue|重複|이슈|최신 버전|похожи\\p{L}* (?:проблем|задач)',
  ].join('|'),
);
const FIRST_PERSON = accentlessPattern(
  '^(?:he \\p{L}+[ai]do|acepto|ho \\p{L}+to|j (?:ai|accepte)|ich (?:habe|nutze|verwende)|я \\p{L}+ла?) ',
);
/** Remarks to the people or bots that read the issue, such as thanks. */
const ASIDE =
  /^(?:(?:many )?thanks?(?: you)?(?: (?:a lot|so much|in advance|for [^.!]{1,60}))?|cheers|gracias|merci|danke|obrigad[oa]|спасибо|谢谢|よろしくお願いします|감사합니다)[\s\p{P}\p{So}]*$|^\/?cc:? @|^\/(?:kind|sig|area|label|assign|priority|triage)(?: \S+)?$|^https?:\/\/\S+$/iu;
const ATTESTATION = new RegExp(
  [
    "^(?:yes,? )?i(?: have|['’]ve| had)? (?:already |also |carefully )?(?:searched|read|checked|looked|verified|confirm(?:ed)?|reviewed|tried|tested|updated|included|provided|attached|followed|made sure|agree|accept|understand|acknowledge)\\b",
    "^(?:yes,? )?i(?: am|['’]m| would be|['’]d be) (?:willing|happy|interested|using|running|on the latest)\\b",
    "^i(?: would|['’]d) like to (?:work on|submit|contribute)",
    '^(?:follow|accept|agree to|read|do you accept)\\b.{0,30}(?:code of conduct|contribut\\w+ guid|the (?:docs|documentation|faq|readme))',
    '^(?:search|look|check)(?:ed)?\\b.{0,50}(?:(?:existing|open|similar) issues?|duplicates|reported)',
    '^(?:did|have|are|do) you\\b.*\\?|^is this (?:an?|about)\\b.*\\?|^this (?:issue |bug )?(?:is not a duplicate|has not been reported)',
    "^我(?:已经?|确认|同意|愿意)|(?:確認|検索)しました|확인했습니다|^(?:he (?:buscado|le[ií]do)|j['’]ai (?:lu|cherch|recherch|v[ée]rifi)|ich habe .{0,60}(?:gelesen|gesucht)|eu (?:li|pesquisei|procurei)|я (?:прочитал|проверил|искал))",
  ].join('|'),
  'i',
);

/** An empty answer, or the template's own prompt left in. */
export function isPlaceholder(whole: string): boolean {
  const text = whole.replace(/^\[[ xX]?\] ?/, '').replace(NUMBERED, '');
  const isData = /^\[[^a-z]*\]$|^\[["'{[]/i.test(text);
  if (!/[\p{L}\p{N}]/u.test(text) || NO_ANSWER.test(text) || (SLOT.test(text) && !isData) || INSTRUCTION.test(text))
    return true;
  if (text.length > MAX_PROMPT_LENGTH) return false;
  const [words, frame] = [normaliseWords(text), normaliseWords(text.replace(GAP, ' '))];
  const hasGaps = text.search(GAP) >= 0;
  return (hasGaps && FRAME.test(frame)) || FILL_IN.test(words) || namesExpectation(words)?.asks === true;
}

export function isAside(line: string): boolean {
  return ASIDE.test(line);
}

/**
 * Whether the text could be a condition for filing an issue. It counts only among similar items, or under a fitting
 * label.
 */
export function mentionsFiling(text: string): boolean {
  const words = normaliseWords(text.slice(0, MAX_PROMPT_LENGTH));
  return FILING.test(words) || FIRST_PERSON.test(words);
}

/** Whether the text is a box that must be ticked to file an issue, such as "I have searched the existing issues". */
export function isAttestation(text: string): boolean {
  const words = normaliseWords(text.slice(0, MAX_PROMPT_LENGTH));
  return ATTESTATION.test(text.replace(/^\d+[.)] /, '')) || (FIRST_PERSON.test(words) && FILING.test(words));
}
