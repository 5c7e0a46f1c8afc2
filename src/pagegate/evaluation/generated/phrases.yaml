# A name in braces is filled from the list of that name, or by words.py.
en:
  part: [inlet valve, vacuum pump, heat exchanger, drive belt, control cabinet, flow sensor, oil filter, relief valve,
    cooling fan, gearbox, return line, load lock, main bearing, dosing unit, air dryer, shaft seal, exhaust duct,
    level switch, feed hopper, brake coil]
  role: [operator, shift leader, electrician, service engineer, inspector, fitter, supplier]
  when: [at the start of each shift, after a power failure, before the line restarts, once a month,
    during the yearly shutdown, whenever the recipe changes, after a long standstill, in cold weather]
  fault: [leaks, corrosion, loose screws, unusual noise, worn edges, deposits, heat marks, cracks]
  topic: [Inspection, Cleaning, Calibration, Replacement, Storage, Adjustment, Lubrication, Testing, Transport]
  title: ["{topic} Manual for Line {count}", "Service Bulletin {id}", "Plant Handbook, Part {count}"]
  heading: ["{topic} of the {part}", "{part} faults", "Alarm {alarm} on the {part}", "Notes for the {role}"]
  sentence:
    - "The {role} checks the {part} for {fault} {when}."
    - "Alarm {alarm} sounds if the reading at the {part} stays above {quantity} for {count} seconds."
    - "Order kit {id} from the stores, since older kits do not fit this {part}."
    - "{when}, the {part} should be compared with the {part} and the difference written in the log."
    - "Most cases of {fault} begin in the {part}, where they are easy to overlook."
    - "A value below {quantity} means that the {part} needs attention from the {role}."
    - "Records of the last {count} inspections are kept by the {role}, together with drawing {id}."
    - "If the {part} shows {fault}, the batch is put on hold until the {role} has signed the release."
    - "Nothing else on the {part} needs to be changed {when}."
    - "The factory setting of {quantity} suits most sites, although the {role} may lower it {when}."
    - "Experience with {count} machines shows that {fault} and {fault} often appear together."
    - "Is the {part} still within its limits {when}?"
    - "Code {alarm} clears by itself once spare {id} has been fitted and the {part} has cooled down."
  step: ["Isolate the {part} and fit tag {id}.", "Set the {part} to {quantity}.", "Look for {fault} on the {part}.",
    "Ask the {role} to reset alarm {alarm}, then wait {count} minutes before you touch the {part} again."]
  point: ["Fewer {fault} at the {part}", "Limit raised to {quantity}", "Kit {id} replaces the old {part}",
    "The {role} signs off {when}"]
  hazard: ["Never open the {part} above {quantity}.", "The {part} can start without notice. Lock out switch {id} first.",
    "Wear gloves and goggles, because the {part} stays hot for {count} minutes after alarm {alarm}."]
  note: ["Applies only to units with a {part} of type {id}.", "Measured by the {role} {when}."]
  caption: ["Limits for the {part}", "Spare parts for the {part}", "Readings taken {when}"]
  drawing: ["Connections of the {part}", "Flow through the {part}"]
  signal: [WARNING, DANGER, CAUTION]
  table: [Table]
  picture: [Figure]
  page: ["{}", "Page {}", "- {} -"]
  running: ["Maintenance handbook {id}", "Revision {count} / Internal"]
  stub: [Part, Item, Component]
  column: [Limit, Code, Stock, Price, Share, Reading, Alarm]
  group: [Summer, Winter, Line A, Line B, Before service, After service]
  sub: [Min, Max, Mean]
  area: [North hall, South hall, Boiler room, Roof, Workshop, Yard]
ko:
  part: [흡입 밸브, 진공 펌프, 열교환기, 구동 벨트, 제어반, 유량 센서, 오일 필터, 안전 밸브, 냉각 팬, 감속기, 회수 배관,
    주 베어링, 공기 건조기, 배기 덕트, 공급 장치, 압력 조절기]
  role: [작업자, 교대 책임자, 전기 기사, 정비 담당자, 검사자]
  when: [근무를 시작할 때, 정전이 끝난 뒤, 설비를 다시 켜기 전에, 한 달에 한 번, 정기 보수 기간에, 날씨가 추울 때]
  fault: [누수, 부식, 소음, 마모, 균열, 과열, 진동]
  topic: [점검, 청소, 교정, 교체, 보관, 조정, 시험]
  title: ["{count}호기 {topic} 지침서", "설비 운영 안내서 제{count}권"]
  heading: ["{part} {topic} 절차", "{alarm} {part} 경보", "{part} {fault} 대책"]
  sentence:
    - "{role}는 {when} {part}의 {fault} 여부를 확인합니다."
    - "{part}의 측정값이 {quantity} 이상으로 {count}초 동안 유지되면 {alarm} 경보가 울립니다."
    - "예전 부품은 {part}에 맞지 않으므로 창고에 {id} 부품을 요청해야 합니다."
    - "{fault} 문제는 대부분 {part}에서 시작되지만 눈에 잘 띄지 않습니다."
    - "최근 {count}회의 {topic} 기록은 {id} 도면과 함께 {role}가 보관합니다."
    - "출고 설정값은 {quantity} 수준이며 {when} 낮출 수 있습니다."
    - "{part}에 {fault} 흔적이 있으면 {role}가 승인할 때까지 생산을 멈춥니다."
    - "{id} 부품을 끼우고 reset 버튼을 누르면 {alarm} 코드가 사라집니다."
  step: ["{part} 전원을 끄고 {id} 표찰을 붙이십시오.", "{part} 설정을 {quantity} 수준으로 맞추십시오.",
    "{part}에 {fault} 흔적이 있는지 살피십시오."]
  hazard: ["{quantity} 이상에서는 {part} 덮개를 절대 열지 마십시오.", "{part} 작업 전에 {id} 스위치를 반드시 잠그십시오."]
  caption: ["{part} 허용 기준", "{part} 예비 부품"]
  signal: [경고, 위험, 주의]
  table: [표]
  page: ["{}", "- {} -"]
  running: ["설비 정비 지침 {id}", "개정 {count} / 사내용"]
  stub: [부품, 항목]
  column: [기준, 코드, 재고, 가격, 비율, 측정값, 경보]
ru:
  part: [впускной клапан, вакуумный насос, теплообменник, приводной ремень, шкаф управления, датчик расхода,
    масляный фильтр, вентилятор, редуктор, главный подшипник, осушитель воздуха, дозатор, тормозной диск, компрессор]
  role: [оператор, начальник смены, электрик, сервисный инженер, контролёр, слесарь]
  when: [в начале каждой смены, после отключения питания, перед повторным пуском, раз в месяц,
    во время ежегодного ремонта, в холодную погоду]
  fault: [утечки, коррозия, посторонний шум, износ, трещины, отложения, следы нагрева]
  topic: [осмотр, очистка, калибровка, замена, хранение, настройка, испытание]
  title: ["Руководство по линии {count}", "Справочник механика, часть {count}"]
  heading: ["{part} и его {topic}", "Сигнал {alarm} и {part}", "{topic} и {fault}"]
  sentence:
    - "{role} осматривает {part} {when} и записывает результат в журнал."
    - "Если показание превышает {quantity} дольше {count} секунд, появляется сигнал {alarm}."
    - "Закажите на складе комплект {id}, поскольку старый {part} больше не выпускается."
    - "Чаще всего {part} выводят из строя {fault} и {fault}."
    - "Записи за последние {count} недель хранит {role} вместе с чертежом {id}."
    - "Заводскую настройку {quantity} можно уменьшить {when}."
    - "Пока {role} не проверит {part}, партия остаётся на участке."
    - "Код {alarm} исчезает, когда установлена деталь {id} и {part} полностью остыл."
  step: ["Отключите {part} и повесьте бирку {id}.", "Настройте {part} на {quantity}.", "Осмотрите {part} {when}."]
  hazard: ["Не открывайте {part} при значении выше {quantity}.",
    "{part} может включиться внезапно. Сначала заблокируйте выключатель {id}."]
  caption: ["Нормы и {part}", "Показания {when}"]
  signal: [ВНИМАНИЕ, ОПАСНО, ОСТОРОЖНО, ПРЕДУПРЕЖДЕНИЕ]
  table: [Таблица]
  page: ["{}", "Стр. {}"]
  running: ["Инструкция по обслуживанию {id}", "Редакция {count} / Для служебного пользования"]
  stub: [Узел, Наименование]
  column: [Предел, Код, Запас, Цена, Доля, Показание, Сигнал]
