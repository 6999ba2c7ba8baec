"""What plans call their parts, in English and in the commonest other languages.

Each pattern is matched against the whole of a heading or label, in lower case.
"""

_OWN = r"(?:(?:the|our|main|primary|core|overall|high.level|user-visible|project|feature|product|design|plan) |phase )?"
_AND_MORE = r"(?:(?: and | ?[&/+,] ?| et | und | y | e | и | 및 |[与和及と・、]|[과와] ).{1,40})?"

_AIM = (
    rf"{_OWN}(?:goals?|objectives?|purpose|aims?|intent|mission)(?: statement)?"
    "|ziele?|zielsetzung|zweck|objectifs?|but|objec?tivos?|metas?|propósito|obiettiv[oi]|scopo|doel(?:en)?|cele?|cíl|mål"
    "|amaç|hedef|tujuan|mục tiêu|mục đích|цел[ьи]|назначение|мета"
    r"|(?:goal|purpose|ziel|objectif|objetivo|obiettivo) (?:of|de[lrs]?|d[aou]|della|dies\w+) .{1,30}"
    "|(?:项目|设计|核心|总体|整体|功能|实现|本[期次]|阶段|專案|設計)?(?:目标|目標|目的)|ゴール"
    "|(?:상위 |핵심 )?(?:목표|목적)"
)
_SUMMARY = (
    rf"{_OWN}(?:overview|summary|description|vision)|executive summary|tl;? ?dr|abstract|synopsis|in short|what"
    "|what (?:we(?:'re| are)|i'm) (?:building|doing|changing|fixing|adding|solving|exploring|evaluating|deciding)"
    "|what (?:this|it) (?:is|does)"
    "|überblick|übersicht|zusammenfassung|kurzfassung|worum (?:es geht|geht es)|was wir bauen"
    "|résumé|aperçu|vue d'ensemble|ce que (?:nous construisons|l'on construit)"
    "|resumen(?: ejecutivo)?|(?:descripción|visión) general|qué (?:estamos construyendo|vamos a construir)"
    "|resumo(?: executivo)?|visão geral|o que (?:estamos construindo|vamos construir)|panoramica|riepilogo|sintesi"
    "|overzicht|samenvatting|przegląd|podsumowanie|özet|genel bakış|ringkasan|tổng quan|tóm tắt"
    "|обзор|резюме|суть(?: задачи)?|кратко|(?:краткое )?описание|что (?:мы )?(?:строим|делаем)|огляд"
    "|(?:功能|项目|需求|方案|機能)?(?:概述|概要|摘要|概览|概覽)|总览|简介|簡介|我们要(?:构建|做)什么|サマリー?|要約|何を作るか"
    "|개요|요약"
)
_PROBLEM = (
    r"(?:the )?problems?(?: statement| frame| framing| summary| description| definition| to solve)?|why|motivation"
    "|problemstellung|problème|problema|motivación|motivação|проблема|задача|мотивация|зачем"
    "|(?:问题|問題)(?:陈述|描述|定义|背景|框架)?|課題|动机|動機|문제(?: 정의)?"
)
_BACKGROUND = (
    "background|context|introduction|hintergrund|kontext|ausgangslage|einleitung|contexte|contexto|contesto"
    "|introducción|introdução|bối cảnh|контекст|введение|(?:项目|需求)?背景|はじめに|배경"
)
AIM, SUMMARY, PROBLEM, BACKGROUND = (f"(?:{words}){_AND_MORE}" for words in (_AIM, _SUMMARY, _PROBLEM, _BACKGROUND))
_LISTED_AIMS = f"{_OWN}(?:goals|objectives|aims).*"
# The best source of a goal first. A summary says more than a list of goals does.
GOALS = (f"(?!{_LISTED_AIMS}){AIM}", SUMMARY, AIM, PROBLEM, BACKGROUND)
GOAL = f"(?:{'|'.join((_AIM, _SUMMARY, _PROBLEM, _BACKGROUND))}){_AND_MORE}"

_WHOLE = r"(?:(?:overall|final|global|key|functional|product|feature|project|plan|mvp|v\d|user|measurable|phase) )?"
_CRITERIA = (
    r"acceptance(?: (?:test )?(?:criteria|criterion|checks?|checklist|conditions|evidence|gates?|bar|tests?))?"
    r"|(?:success|done|completion|exit) (?:criteria|criterion|conditions?|definition)"
    r"|(?:definition|criteria) (?:of|for) (?:done|success|acceptance|completion|complete)|dod"
    r"|done(?: when| means| looks like)|what (?:done|success) (?:looks like|means)"
    "|(?:akzeptanz|abnahme|erfolgs)kriterien|critères? (?:d'acceptation|de (?:succès|réussite))"
    "|criterios? de (?:aceptaci[oó]n|[eé]xito)|crit[eé]rios? de (?:aceitação|aceite|sucesso)|definição de pronto"
    "|criteri di (?:accettazione|successo)|(?:acceptatie|succes)criteria|kryteria (?:akceptacji|sukcesu)"
    "|kriteria (?:sukses|keberhasilan|penerimaan)|(?:kabul|başarı) kriterleri"
    "|tiêu chí (?:chấp nhận|thành công|nghiệm thu|hoàn thành)"
    "|критерии (?:при[её]мки|успеха|готовности|завершения)|критерії (?:приймання|успіху|готовності)"
    "|(?:总体|整体|最终)?(?:验收|驗收|成功|完成)(?:标准|標準|条件|條件|准则|準則|清单|定义)|验收|驗收"
    "|(?:受け?入れ?|成功|完了)の?(?:基準|条件|定義)|(?:성공|완료|수용|인수|승인) ?(?:기준|조건)"
)
_AFTER_TESTS = r"(?:(?:tests?|testing|verification|validation|goals?)(?: and | ?[&/+] ?)|(?:测试|验证)[与和及])?"
_OF_WHAT = r"(?: (?:for|del?|d[aou]|des|della|für|для) .{1,30})?"
ACCEPTANCE = f"{_AFTER_TESTS}{_WHOLE}(?:{_CRITERIA}){_OF_WHAT}{_AND_MORE}"
# The next best to criteria.
MEASURES = (
    r"success(?: metrics| measures| signals)?|acceptance \w+|(?:\w+ ){0,2}(?:acceptance|success|done) criteria\b.*"
    "|(?:verification|validation|pass|release) criteria|(?:completion|done) checklist"
    "|métricas de (?:éxito|sucesso)|метрики успеха"
    "|成功指[标標]|성공 지표"
)
REQUIREMENTS = (
    "(?:functional |core |key )?requirements(?: traceability)?|anforderungen|exigences|requisitos|requisiti|требования"
    "|(?:功能)?需求(?:追踪|追溯)?|要件|요구 ?사항"
)

_RISK = (
    "risks?|risiken|risiko|risques?|riesgos?|riscos?|rischi|risico's|ryzyk[ao]|riskler|rủi ro|риски?|ризики"
    "|风险|風險|リスク|리스크|위험"
)
_WHICH = (
    r"(?:(?:key|known|main|top|open|technical|potential|major|highest|biggest|residual|remaining|identified"
    r"|implementation|principal|primary|accepted|bekannte|offene|основные|известные) |主要|已知|潜在|技术|关键|주요 )?"
)
_JOINED = r"(?:&|\band|/|,|\+|\bund|\bet|\by|\be|\bи|및|[与和及と・、與]) ?"
RISK_WORD = rf"(?<![a-zа-я-])(?:{_RISK})(?![a-zа-я-])"
_TREATED = (
    "analysis|assessments?|register|mitigations?|management|matrix|areas|factors|summary|notes|table|log|profile"
    "|considerations|review|controls?|handling|treatment|and|or|vs"
)
_OF_SOMETHING_ELSE = rf"risk (?!(?:{_TREATED})\b)\w"  # as in "risk score", which a feature may be about
RISKS = (
    rf"(?:.*{_JOINED})?{_WHICH}(?!{_OF_SOMETHING_ELSE}){RISK_WORD}.*|(?:highest-cost )?failure modes"
    r"|what could go wrong|\w+ risks"
)
RISK_LABEL = rf"{_WHICH}(?:{_RISK})|(?:highest-cost )?failure modes"
# What is listed beside risks, and is none. Unlike the others, these are looked for inside a heading or label.
REMEDY_WORD = (
    "mitigat|countermeasure|contingenc|rollback|maßnahme|atténuation|mitigaci|mitigaç|митигац|меры"
    "|缓解|緩解|应对|对策|對策|対策|대응|완화"
)
NEED_WORD = (
    r"dependenc|depends on|\bdeps\b|assum|prerequisite|precondition|\brequires\b|constraint|open question|sequencing"
    "|abhängigkeit|annahme|voraussetzung|dépendance|hypothèse|prérequis|dependênc|supuesto|premissa|dipendenz"
    "|зависимост|допущени|依赖|依賴|依存|假设|假設|前提|前置|의존|가정|전제"
)

NOT_PLANNED = (
    r"(?:explicit(?:ly)? )?(?:out[ -]of[ -](?:\S+ )?scope|not in (?:scope|mvp|v\d|this)|non[ -]?goals?)\b.*"
    r"|(?:open questions|follow-ups?|deferred) ?(?:and|&|/) ?out[ -]of[ -]scope|excluded|exclusions"
    r"|(?:deferred|postponed)"
    r"(?: (?:to|for|until|work|items?|tasks|units|questions|features|scope|ideas|[&/]|and)(?!\w).*)?"
    "|won't (?:do|fix|have).*"
    r"|future(?: (?:work|\w+ments?|considerations?|ideas|extensions?|iterations?|phases?|features|scope|tasks)\b.*)?"
    r"|not (?:included|doing|planned)|what we(?:'re| are) not \w+|outside this .*|later|post[ -](?:mvp|v1)"
    "|nicht[ -]ziele|nicht im (?:umfang|scope)|hors (?:périmètre|scope)|fuera del? alcance|fora d[eo] escopo"
    "|вне (?:рамок|скоупа|объ[её]ма)|не входит.*|非目[标標]|范围外|範圍外|不在范围内?|不做.*|未来.*"
    "|后续(?:工作|优化|迭代)"
    "|スコープ外|非スコープ|対象外|今後の.*|将来の.*"
    "|범위 (?:외|밖)|제외|비목표|향후.*"
)
# The same, as a note at the end of any heading.
PUT_OFF = r"out[ -]of[ -]scope|not in scope|deferred|postponed|future(?: work)?|later|post[ -](?:mvp|v1)"

# A numbered part of the work, whose goal, criteria and risks are its own.
TASK_WORD = "task|aufgabe|tâche|tarea|tarefa|attività|taak|zadanie|görev|задача|завдання|任务|任務|タスク|작업|태스크"
PHASE_WORD = "phase|fase|faza|фаза|этап|阶段|階段|フェーズ|단계"
PART = (
    rf"(?:(?:{TASK_WORD}|{PHASE_WORD}|(?:implementation )?unit|step|chunk|stage|milestone|wave|slice|(?:user )?story"
    r"|pr|ticket|epic|sprint|单元|步骤) ?[a-z]{0,2}-?\d"
    r"|(?:i?u|us)-?\d|(?:task|phase|option|approach|alternative) [a-z\d]\b).*"
)
# Sections that say nothing of what the work is for.
ASIDE = (
    r"(?:table of )?contents|toc|index|meta(?:data)?|(?:document )?(?:info(?:rmation)?|control)|status|authors?|date"
    r"|(?:revision|version|change) ?(?:history|log)|references|links|related.*|sources|enhancement summary"
    r"|inhalt(?:sverzeichnis)?|sommaire|table des matières|índice|содержание|оглавление|статус|目录|目錄|目次|목차"
    "|文档信息|状态|ステータス"
)
NO_GOAL = (
    r"tasks|aufgaben|tâches|tareas|tarefas|задачи|タスク|verifica\w+|验证|検証|검증"
    r"|steps|phases|implementation (?:units|steps|tasks)|files?(?: structure| map| to \w+)?|tech(?:nical)? \w+"
    "|prerequisites|dependencies|global constraints|verification.*|testing|open questions|next steps"
    "|protected external actions|must[-_ ]?haves?|truths"
)
# Sections under which a goal may have a subheading.
INTRODUCTION = r"product contract|scope|requirements|.*\b(?:overview|summary|goals?|context)"
PLANS = "plans?|planos|planes|piani|pläne|plan list|планы|计划|計畫|計画|플랜"
# The labels that stand beside one another in a phase or a task.
FIELD = (
    f"{AIM}|{ACCEPTANCE}|{REQUIREMENTS}|{RISK_LABEL}|{PLANS}|depends on|dependencies|status|tasks|files"
    r"|(?:key )?deliverables|notes?|wave \d+"
)
