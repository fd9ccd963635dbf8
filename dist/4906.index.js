export const id=4906;export const ids=[4906];export const modules={98775:((e,t,n)=>{n.d(t,{FQ:()=>classifying,QE:()=>s,z6:()=>findingCriteria});var r=n(42047),i=n(74115),a=n(48144),o=n(89780);let s=`- bug: the software does not do what it documents, or what it plainly means to do. Crashes and regressions count.
- feature: it should do something new, or do something differently though it works as designed.
- docs: only prose, comments or examples need to change.
- performance: the results are right, but cost too much time, memory or traffic.
- chore: upkeep that users will not notice, such as refactoring, tests, tooling or dependencies.

Go by what the issue describes rather than by what its author or its template calls it.`;function classifying(e){return{role:`classifier`,system:`You sort an issue for a software project into one type.

${s}

${o.N}`,tools:[],result:i.Jq,briefing:(0,a.P6)(e),instruction:`Classify the issue. The title says what the change will do, not what is wrong now.`}}let c=r.Ikc({criteria:r.YOg((0,i.Qq)(400)).max(12)}),l=`You list what must be true for an issue's author to call it resolved.

Each criterion is one outcome that somebody could check, in a short sentence. Keep the
author's inputs and expected values. Take only what the issue asks for or plainly implies: add no wishes of your own,
and leave out steps to reproduce and guesses at the cause. If it states no checkable outcome, the list is empty.

${o.R}
${o.N}`;function findingCriteria(e){return{role:`classifier`,system:l,tools:[],result:c,briefing:(0,a.P6)(e),instruction:`List the criteria.`}}}),89780:((e,t,n)=>{n.d(t,{N:()=>i,R:()=>r});let r=`Your prose is shown as Markdown, so put code, patterns and paths in backticks, or characters may be lost.`,i=`Write what people will read in the language of the issue author's own sentences, whatever the language of its
headings and logs; with no issue, in English. Code, commands, quotations and the fixed values of fields stay as they are.`}),84906:((e,t,n)=>{n.r(t),n.d(t,{classify:()=>classify});var r=n(98775),i=n(54464),a=n(70288);async function classify(e){let{route:t,progress:o}=e;if(t.pass===`retro`)throw new i.VG(`usage`,`A retro pass makes no plan.`,"When the `pass` output of `route` is `retro`, run the `retro` action in place of `classify` and `plan`.");if(t.intake)return(await Promise.all([n.e(4003),n.e(6242),n.e(4180),n.e(7816)]).then(n.bind(n,37816))).intake(e,t.intake);let s=await(await(0,a.Pf)(e,{allowance:t.allowance,deadline:`plan`})).run((0,r.FQ)(t.issue));return o.note(`${s.type}: ${s.title}`),s}})};