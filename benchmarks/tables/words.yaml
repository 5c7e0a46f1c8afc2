# What the sample tables say. Entries are separated by "|".
en:
  things: Pump|Inlet valve|Drive belt|Pressure sensor with cable gland|Filter|Cooling fan|Spare gasket set for the main housing|Control board|Hose|Ball bearing|Emergency stop button and guard|Motor|Flow meter|Oil seal|Touch panel|Relay|Water tank with level switch|Nozzle|Power supply unit|Fuse
  accounts: Revenue|Cost of sales|Gross profit|Selling, general and administrative expenses|Depreciation|Interest paid|Cash and cash equivalents|Trade receivables|Inventories|Property, plant and equipment|Deferred tax|Loans due after more than one year|Retained earnings|Dividends|Other income|Goodwill
  groups: North|South|East|West|Central plant|Head office|Overseas branches|Warehouse
  measures: Price|Quantity|Weight (kg)|Share (%)|Mean|Number of units sold|Cost per hour|Min|Max|Rate|Average time to repair|Stock|Output|Change
  labels: Item|Name|Part|Category|Component
  texts: Description|Cause|Remedy|Remarks|What to check|Effect
  states: Open|Closed|Yes|No|Daily|Weekly|Optional|Not fitted|Steel|On request
  total: Total
  table: Table
  sentences: Check the supply line for leaks and tighten each joint by hand.|Replace the filter.|The motor stops when the cover is open.|Call the service desk if the alarm sounds again within one hour of a restart.|Wear gloves.|The level in the tank has fallen below the lower mark.|Clean the lens with a dry cloth, then run the test from the main menu.|Prices include delivery to the site but exclude tax.|Output rose in every region during the second half of the year.|No action is needed.|A blocked outlet raises the pressure until the relief valve opens.|Record the reading in the log that is kept beside the control cabinet.
ru:
  things: Насос|Впускной клапан|Приводной ремень|Датчик давления с кабельным вводом|Фильтр|Вентилятор|Комплект прокладок для основного корпуса|Плата управления|Шланг|Подшипник|Кнопка аварийной остановки|Двигатель|Расходомер|Сальник|Панель оператора|Реле|Бак для воды с датчиком уровня|Сопло|Блок питания|Предохранитель
  accounts: Выручка|Себестоимость продаж|Валовая прибыль|Коммерческие и управленческие расходы|Амортизация|Проценты к уплате|Денежные средства и их эквиваленты|Дебиторская задолженность|Запасы|Основные средства|Отложенный налог|Долгосрочные займы|Нераспределённая прибыль|Дивиденды|Прочие доходы|Гудвил
  groups: Север|Юг|Восток|Запад|Главный цех|Головной офис|Зарубежные филиалы|Склад
  measures: Цена|Количество|Масса, кг|Доля, %|Среднее|Число проданных единиц|Стоимость часа|Мин.|Макс.|Ставка|Среднее время ремонта|Остаток|Выпуск|Прирост
  labels: Позиция|Наименование|Деталь|Категория|Узел
  texts: Описание|Причина|Устранение|Замечания|Что проверить|Следствие
  states: Открыт|Закрыт|Да|Нет|Ежедневно|Раз в неделю|По выбору|Не установлен|Сталь|По запросу
  total: Итого
  table: Таблица
  sentences: Проверьте подающую линию на утечки и подтяните каждое соединение.|Замените фильтр.|Двигатель останавливается при открытой крышке.|Позвоните в службу поддержки, если сигнал повторится в течение часа после пуска.|Работайте в перчатках.|Уровень в баке опустился ниже нижней отметки.|Протрите линзу сухой тканью и запустите проверку из главного меню.|Цены включают доставку, но не включают налог.|Во втором полугодии выпуск вырос во всех регионах.|Действий не требуется.|Засор на выходе повышает давление до срабатывания клапана.|Запишите показания в журнал у шкафа управления.
ko:
  things: 펌프|흡입 밸브|구동 벨트|케이블이 달린 압력 센서|필터|냉각 팬|본체용 예비 개스킷 세트|제어 기판|호스|베어링|비상 정지 버튼과 보호 덮개|모터|유량계|오일 실|터치 패널|릴레이|수위 스위치가 있는 물탱크|노즐|전원 장치|퓨즈
  accounts: 매출액|매출원가|매출총이익|판매비와 관리비|감가상각비|이자비용|현금 및 현금성 자산|매출채권|재고자산|유형자산|이연법인세|장기 차입금|이익잉여금|배당금|기타 수익|영업권
  groups: 북부|남부|동부|서부|중앙 공장|본사|해외 지점|창고
  measures: 가격|수량|무게 (kg)|비율 (%)|평균|판매된 제품 수|시간당 비용|최소|최대|요율|평균 수리 시간|재고|생산량|증감
  labels: 항목|품명|부품|구분|구성품
  texts: 설명|원인|조치|비고|점검 내용|영향
  states: 열림|닫힘|예|아니요|매일|매주|선택|미장착|강철|주문 제작
  total: 합계
  table: 표
  sentences: 공급 배관에 새는 곳이 없는지 확인하고 이음새를 손으로 조입니다.|필터를 교체합니다.|덮개가 열리면 모터가 멈춥니다.|다시 시작한 뒤 한 시간 안에 경보가 또 울리면 서비스 센터에 연락하십시오.|장갑을 착용하십시오.|탱크의 수위가 아래 눈금보다 낮아졌습니다.|마른 천으로 렌즈를 닦은 다음 주 메뉴에서 시험을 실행합니다.|가격에는 배송비가 포함되고 세금은 포함되지 않습니다.|하반기에는 모든 지역에서 생산량이 늘었습니다.|조치가 필요 없습니다.|출구가 막히면 안전 밸브가 열릴 때까지 압력이 올라갑니다.|측정값을 제어반 옆의 일지에 기록합니다.
